import { use } from "react";
import type { Citation } from "../api/types";
import { ShowResult } from "../tools/CitedResults";
import { isToolResult } from "../tools/calls";
import { placeOf, useViewer } from "../viewer/ViewerProvider";

/** Gives what a click on a citation does: nothing, if its source was deleted. */
export function useOpenSource(): (citation: Citation) => (() => void) | undefined {
  const viewer = useViewer();
  const showResult = use(ShowResult);
  return (citation) => {
    if (isToolResult(citation)) return citation.quote ? () => showResult(citation) : undefined;
    const place = placeOf(citation);
    return place ? () => viewer.open(place) : undefined;
  };
}
