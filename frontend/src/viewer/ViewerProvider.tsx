import { type ReactNode, useMemo, useRef, useState } from "react";
import { flushSync } from "react-dom";
import type { Citation, Evidence } from "../api/types";
import { requiredContext } from "../ui/context";

/** `start` counts code points of the page's text. */
export type Passage = { start: number; text: string };
export type Place = {
  documentId: string;
  filename: string;
  page: number;
  passage?: Passage;
  citation?: Citation;
};

type Viewer = {
  place: Place | null;
  open: (place: Place) => void;
  /** Moves an open viewer, which still gives focus back to what opened it. */
  show: (place: Place) => void;
  close: () => void;
};

const [Context, useViewer] = requiredContext<Viewer>("ViewerProvider");

export { useViewer };

/** Null for a source that is no document, or whose document was deleted. */
export function placeOf(source: Citation | Evidence): Place | null {
  const citation = "quote" in source ? source : undefined;
  if (!source.document_id || citation?.quote === "") return null;
  return {
    documentId: source.document_id,
    filename: source.document ?? "",
    page: source.page ?? 1,
    passage: { start: source.start, text: "quote" in source ? source.quote : source.text },
    citation,
  };
}

export function ViewerProvider({ children }: { children: ReactNode }) {
  const [place, setPlace] = useState<Place | null>(null);
  const opener = useRef<HTMLElement | null>(null);
  const viewer = useMemo<Viewer>(
    () => ({
      place,
      open: (place) => {
        opener.current = document.activeElement as HTMLElement | null;
        setPlace(place);
      },
      show: setPlace,
      close: () => {
        // The opener may be in the sidebar, which comes back only once the viewer has gone.
        flushSync(() => setPlace(null));
        opener.current?.focus();
      },
    }),
    [place],
  );
  return <Context value={viewer}>{children}</Context>;
}
