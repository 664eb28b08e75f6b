import { type ReactNode, useCallback, useRef, useState } from "react";
import { Quote } from "../answer/Quote";
import type { Box } from "../api/types";
import type { Unit } from "../documents/formats";
import { readable } from "../ui/format";
import { PageControls } from "./PageControls";
import { useBoxes } from "./useBoxes";
import type { Passage, Place } from "./ViewerProvider";

/** What to draw. There is a `passage` only on its own page. */
export type Shown = { page: number; width: number; passage?: Passage; boxes?: Box[] };

type Props = {
  place: Place;
  pages: number;
  unit: Unit;
  zoomable?: boolean;
  children: (shown: Shown) => ReactNode;
};

/** What every format has around its page: the quote above and the controls below. */
export function Reader({ place, pages, unit, zoomable, children }: Props) {
  // Paging holds only until another footnote is opened.
  const [turned, setTurned] = useState<{ from: Place; page: number }>();
  const boxes = useBoxes(place.citation);
  const [zoom, setZoom] = useState(1);
  const [width, setWidth] = useState(0);
  const desk = useRef<HTMLElement>(null);
  const measure = useCallback((element: HTMLElement) => {
    desk.current = element;
    const observer = new ResizeObserver(([entry]) => setWidth(Math.floor(entry?.contentRect.width ?? 0)));
    observer.observe(element);
    return () => observer.disconnect();
  }, []);

  const page = turned?.from === place ? turned.page : place.page;
  const { citation, passage } = page === place.page ? place : ({} as Partial<Place>);

  function turnTo(wanted: number) {
    if (wanted === page) return;
    desk.current?.scrollTo({ top: 0 });
    setTurned({ from: place, page: wanted });
  }

  return (
    <>
      {citation && (
        <p className="viewer-quote">
          <span className="footnote-number">{citation.n}</span>
          <span className="clamped">
            {citation.location && <cite>{citation.location}</cite>} <Quote citation={citation} />
          </span>
        </p>
      )}
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll the page */}
      <section className="desk" ref={measure} tabIndex={0} aria-label={`${readable(unit)} ${page}`}>
        {width > 0 && children({ page, width: width * zoom, passage, boxes: citation && boxes })}
      </section>
      {(zoomable || pages > 1) && (
        <PageControls
          unit={unit}
          page={page}
          pages={pages}
          zoom={zoom}
          onPage={turnTo}
          onZoom={zoomable ? setZoom : undefined}
        />
      )}
    </>
  );
}
