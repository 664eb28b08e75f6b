import { useState } from "react";
import type { Citation, ToolCall } from "../api/types";
import { callSummary } from "../tools/calls";
import { WebLink } from "../ui/WebLink";
import { useViewer } from "../viewer/ViewerProvider";
import { Quote } from "./Quote";
import { sourceName, sourcesOf } from "./sources";
import { useOpenSource } from "./useOpenSource";

const SHOWN_AT_FIRST = 6;

export function Footnotes({ citations, calls }: { citations: Citation[]; calls: ToolCall[] }) {
  const viewer = useViewer();
  const opener = useOpenSource();
  const [all, setAll] = useState(false);
  if (citations.length === 0) return null;
  const sources = sourcesOf(citations, calls);
  // Hiding only one or two would save no room.
  const long = sources.length > SHOWN_AT_FIRST + 2;
  return (
    <div className="footnotes">
      <ol aria-label="Sources">
        {sources.slice(0, long && !all ? SHOWN_AT_FIRST : undefined).map(({ citation, label, call }) => {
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
              {citation.url && <WebLink url={citation.url} />}
            </li>
          );
        })}
      </ol>
      {long && (
        <button type="button" className="link" onClick={() => setAll(!all)}>
          {all ? "Show fewer" : `Show all ${sources.length} sources`}
        </button>
      )}
    </div>
  );
}
