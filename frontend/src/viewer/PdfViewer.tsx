import { Notice } from "../ui/Notice";
import { PdfPage } from "./PdfPage";
import { Reader } from "./Reader";
import { usePdf } from "./usePdf";
import type { Place } from "./ViewerProvider";

export default function PdfViewer({ place }: { place: Place }) {
  const { pdf, error } = usePdf(place.documentId);
  if (error) {
    return (
      <Notice tone="error" title="The document could not be opened">
        {error}
      </Notice>
    );
  }
  if (!pdf) return <p className="hint">Opening…</p>;
  return (
    <Reader place={place} pages={pdf.numPages} unit="page" zoomable>
      {(shown) => <PdfPage key={shown.page} pdf={pdf} {...shown} />}
    </Reader>
  );
}
