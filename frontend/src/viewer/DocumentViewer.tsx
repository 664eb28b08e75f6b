import { useQuery } from "@tanstack/react-query";
import { lazy, useState } from "react";
import { unitOf } from "../documents/formats";
import { documentsQuery } from "../documents/queries";
import { Notice } from "../ui/Notice";
import { ImagePage } from "./ImagePage";
import { Reader } from "./Reader";
import { TextPage } from "./TextPage";
import type { Place } from "./ViewerProvider";

const PdfViewer = lazy(() => import("./PdfViewer"));

const SHOWN_BY_BROWSERS = /^image\/(png|jpeg|webp|gif|bmp|avif)$/;

/** Shows a document as its picture where the browser can, and as its text where it can't. */
export default function DocumentViewer({ place }: { place: Place }) {
  const { data, error, refetch, isFetching } = useQuery(documentsQuery);
  const [broken, setBroken] = useState(false);
  const document = data?.find(({ id }) => id === place.documentId);

  if (!document) {
    if (isFetching) return <p className="hint">Opening…</p>;
    return (
      <Notice tone="error" title="The document could not be opened" onRetry={error ? refetch : undefined}>
        {error?.message ?? "It has been deleted."}
      </Notice>
    );
  }
  const { media_type, pages } = document;
  if (media_type === "application/pdf") return <PdfViewer place={place} />;

  const picture = SHOWN_BY_BROWSERS.test(media_type) && pages <= 1 && !broken;
  return (
    <Reader place={place} pages={Math.max(pages, 1)} unit={unitOf(document)} zoomable={picture}>
      {(shown) =>
        picture ? (
          <ImagePage document={document} onError={() => setBroken(true)} {...shown} />
        ) : (
          <>
            {media_type.startsWith("image/") && (
              <p className="hint">The browser can’t show this image, so here is the text read from it.</p>
            )}
            <TextPage document={document} {...shown} />
          </>
        )
      }
    </Reader>
  );
}
