import type { PDFDocumentProxy } from "pdfjs-dist";
import { useEffect, useRef, useState } from "react";
import type { Box } from "../api/types";
import { Notice } from "../ui/Notice";
import { drawPage } from "./drawPage";

type Props = { pdf: PDFDocumentProxy; number: number; width: number; boxes?: Box[] };

const percent = (fraction: number) => `${fraction * 100}%`;

export function PdfPage({ pdf, number, width, boxes }: Props) {
  const sheet = useRef<HTMLDivElement>(null);
  const firstLine = useRef<HTMLDivElement>(null);
  const [drawnWidth, setDrawnWidth] = useState(0);
  const [error, setError] = useState<Error>();

  useEffect(() => {
    const drawing = new AbortController();
    drawPage(pdf, number, width, drawing.signal).then(
      (layers) => {
        sheet.current?.replaceChildren(...layers);
        setDrawnWidth(width);
      },
      (error) => drawing.signal.aborted || setError(error),
    );
    return () => drawing.abort();
  }, [pdf, number, width]);

  useEffect(() => {
    if (drawnWidth && boxes) firstLine.current?.scrollIntoView({ block: "center", inline: "nearest" });
  }, [drawnWidth, boxes]);

  if (error)
    return (
      <Notice tone="error">
        This page could not be drawn ({error.message}). Download the file to see it.
      </Notice>
    );
  return (
    <div className="page" style={{ width }}>
      <div ref={sheet} />
      {drawnWidth > 0 &&
        boxes?.map(([left = 0, top = 0, right = 0, bottom = 0], line) => (
          <div
            key={`${left} ${top}`}
            ref={line === 0 ? firstLine : undefined}
            className="highlight"
            style={{
              left: percent(left),
              top: percent(top),
              width: percent(right - left),
              height: percent(bottom - top),
            }}
          />
        ))}
    </div>
  );
}
