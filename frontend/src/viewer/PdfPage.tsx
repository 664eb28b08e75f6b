import type { PDFDocumentProxy } from "pdfjs-dist";
import { useEffect, useRef, useState } from "react";
import type { Box } from "../api/types";
import { Notice } from "../ui/Notice";
import { drawPage } from "./drawPage";
import { findWords } from "./findWords";
import { Highlights } from "./Highlights";
import type { Shown } from "./Reader";
import { Unplaced } from "./Unplaced";

export function PdfPage({ pdf, page, width, passage, boxes }: Shown & { pdf: PDFDocumentProxy }) {
  const sheet = useRef<HTMLDivElement>(null);
  const [drawnWidth, setDrawnWidth] = useState(0);
  const [placed, setPlaced] = useState<Box[]>();
  const [error, setError] = useState<Error>();

  useEffect(() => {
    const drawing = new AbortController();
    drawPage(pdf, page, width, drawing.signal).then(
      (layers) => {
        sheet.current?.replaceChildren(...layers);
        setDrawnWidth(width);
      },
      (error) => drawing.signal.aborted || setError(error),
    );
    return () => drawing.abort();
  }, [pdf, page, width]);

  useEffect(() => {
    const ready = passage && drawnWidth > 0 && sheet.current;
    setPlaced(ready ? (boxes ?? findWords(ready, passage.text)) : undefined);
  }, [passage, boxes, drawnWidth]);

  if (error)
    return (
      <Notice tone="error">
        This page could not be drawn ({error.message}). Download the file to see it.
      </Notice>
    );
  return (
    <>
      {passage && placed?.length === 0 && <Unplaced text={passage.text} />}
      <div className="page" style={{ width }}>
        <div ref={sheet} />
        {placed && <Highlights boxes={placed} width={drawnWidth} />}
      </div>
    </>
  );
}
