import type { Citation } from "../api/types";
import { placeOf, useViewer } from "../viewer/ViewerProvider";
import { DELETED_QUOTE, sourceName } from "./sources";

export function Footnotes({ citations }: { citations: Citation[] }) {
  const viewer = useViewer();
  if (citations.length === 0) return null;
  return (
    <ol className="footnotes" aria-label="Sources">
      {citations.map((citation) => {
        const place = placeOf(citation);
        return (
          <li key={citation.n}>
            <button
              type="button"
              disabled={!place}
              aria-current={viewer.place?.citation === citation}
              onClick={() => place && viewer.open(place)}
            >
              <span className="footnote-number">{citation.n}</span>
              <span className="clamped">
                <cite>{sourceName(citation)}</cite> {citation.quote ? <q>{citation.quote}</q> : DELETED_QUOTE}
              </span>
            </button>
          </li>
        );
      })}
    </ol>
  );
}
