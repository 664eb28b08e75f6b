import { useEffect, useRef } from "react";
import { withCellBreaks } from "../answer/Quote";
import { Notice } from "../ui/Notice";

/** Stands in for a highlight. */
export function Unplaced({ text }: { text: string }) {
  const note = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (text) note.current?.scrollIntoView({ block: "nearest" });
  }, [text]);
  return (
    <div className="unplaced" ref={note}>
      <Notice tone="info" title="These words are on this page, but are not marked on it">
        <q>{withCellBreaks(text)}</q>
      </Notice>
    </div>
  );
}
