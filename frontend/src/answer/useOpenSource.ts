import { use } from "react";
import type { Citation } from "../api/types";
import { ShowResult } from "../tools/CitedResults";
import { isToolResult } from "../tools/calls";
import { placeOf, useViewer } from "../viewer/ViewerProvider";

/** Gives what a click on a citation does: nothing, if its document was deleted. */
export function useOpenSource(): (citation: Citation) => (() => void) | undefined {
  const viewer = useViewer();
  const showResult = use(ShowResult);
  return (citation) => {
    if (isToolResult(citation)) return () => showResult(citation);
    const place = placeOf(citation);
    return place ? () => viewer.open(place) : undefined;
  };
}
