import { useEffect, useRef } from "react";
import type { Box } from "../api/types";

const percent = (fraction: number) => `${fraction * 100}%`;

/** Lies over a page's picture, and brings its first line into view whenever that is drawn at a new `width`. */
export function Highlights({ boxes, width }: { boxes: Box[]; width: number }) {
  const firstLine = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (width && boxes.length > 0) firstLine.current?.scrollIntoView({ block: "center", inline: "nearest" });
  }, [width, boxes]);

  return boxes.map(([left = 0, top = 0, right = 0, bottom = 0], line) => (
    <div
      key={line}
      ref={line === 0 ? firstLine : undefined}
      className="highlight"
      style={{
        left: percent(left),
        top: percent(top),
        width: percent(right - left),
        height: percent(bottom - top),
      }}
    />
  ));
}
