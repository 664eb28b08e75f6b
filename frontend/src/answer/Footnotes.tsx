import type { Citation, ToolCall } from "../api/types";
import { callSummary } from "../tools/calls";
import { useViewer } from "../viewer/ViewerProvider";
import { Quote } from "./Quote";
import { sourceName, sourcesOf } from "./sources";
import { useOpenSource } from "./useOpenSource";

export function Footnotes({ citations, calls }: { citations: Citation[]; calls: ToolCall[] }) {
  const viewer = useViewer();
  const opener = useOpenSource();
  if (citations.length === 0) return null;
  return (
    <ol className="footnotes" aria-label="Sources">
      {sourcesOf(citations, calls).map(({ citation, label, call }) => {
        const open = opener(citation);
        return (
          <li key={citation.n}>
            <button
              type="button"
              disabled={!open}
              aria-current={viewer.place?.citation === citation}
              onClick={open}
            >
              <span className="footnote-number">{label}</span>
              <span className="clamped">
                <cite>{sourceName(citation)}</cite>{" "}
                {call ? `${call.server} · ${callSummary(call)}` : <Quote citation={citation} />}
              </span>
            </button>
          </li>
        );
      })}
    </ol>
  );
}
