import { useCallback, useState } from "react";
import { Notice } from "../ui/Notice";
import { PageControls } from "./PageControls";
import { PdfPage } from "./PdfPage";
import { useBoxes } from "./useBoxes";
import { usePdf } from "./usePdf";
import type { Place } from "./ViewerProvider";

export default function PdfViewer({ place }: { place: Place }) {
  const { pdf, error } = usePdf(place.documentId);
  // Paging holds only until another footnote is opened.
  const [turned, setTurned] = useState<{ from: Place; page: number }>();
  const boxes = useBoxes(place.citation);
  const [zoom, setZoom] = useState(1);
  const [width, setWidth] = useState(0);
  const measure = useCallback((desk: HTMLElement) => {
    const observer = new ResizeObserver(([entry]) => setWidth(Math.floor(entry?.contentRect.width ?? 0)));
    observer.observe(desk);
    return () => observer.disconnect();
  }, []);

  if (error) {
    return (
      <Notice tone="error" title="The document could not be opened">
        {error}
      </Notice>
    );
  }
  if (!pdf) return <p className="hint">Opening…</p>;

  const page = turned?.from === place ? turned.page : place.page;
  const citation = page === place.page ? place.citation : undefined;
  return (
    <>
      {citation && (
        <p className="viewer-quote">
          <span className="footnote-number">{citation.n}</span>
          <q className="clamped">{citation.quote}</q>
        </p>
      )}
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll the page */}
      <section className="desk" ref={measure} tabIndex={0} aria-label={`Page ${page}`}>
        {width > 0 && (
          <PdfPage key={page} pdf={pdf} number={page} width={width * zoom} boxes={citation && boxes} />
        )}
      </section>
      <PageControls
        page={page}
        pages={pdf.numPages}
        zoom={zoom}
        onPage={(page) => setTurned({ from: place, page })}
        onZoom={setZoom}
      />
    </>
  );
}
