import { createContext, type ReactNode, useState } from "react";
import type { Citation, ToolCall } from "../api/types";
import { settingsHref } from "../shell/route";
import { Panel } from "../ui/Panel";
import { WebLink } from "../ui/WebLink";
import { Arguments } from "./Arguments";
import { CALCULATOR, callSummary, citedCall, MEMORY } from "./calls";

export const ShowResult = createContext<(citation: Citation) => void>(() => {});

function ResultText({ text, citation: { quote, start } }: { text: string; citation: Citation }) {
  // The server counts code points, and the same words may stand earlier in the result.
  const at = text.indexOf(quote, Array.from(text).slice(0, start).join("").length);
  if (at < 0) return text;
  return (
    <>
      {text.slice(0, at)}
      <mark ref={(mark) => void requestAnimationFrame(() => mark?.scrollIntoView({ block: "nearest" }))}>
        {quote}
      </mark>
      {text.slice(at + quote.length)}
    </>
  );
}

/** Lets the footnotes inside it open the tool result that they quote. */
export function CitedResults({ calls, children }: { calls: ToolCall[]; children: ReactNode }) {
  const [citation, show] = useState<Citation | null>(null);
  const call = citation && citedCall(citation, calls);
  const close = () => show(null);
  const calculated = citation?.tool === CALCULATOR && !call;
  const remembered = citation?.tool === MEMORY && !call;
  return (
    <ShowResult value={show}>
      {children}
      {calculated && (
        <Panel title="Calculation" onClose={close}>
          <p className="tool-output sum">{citation.quote}</p>
          <p className="hint">
            Code did this arithmetic, not the model. The footnotes beside it show where its figures stand.
          </p>
        </Panel>
      )}
      {remembered && (
        <Panel title="You said earlier" onClose={close}>
          <p className="tool-output">{citation.quote}</p>
          <p className="hint">
            Footnoter remembered these words of yours. You can delete them from{" "}
            <a href={settingsHref("memory")}>its memory</a>.
          </p>
        </Panel>
      )}
      {citation && !calculated && !remembered && (
        <Panel title={`Result of ${citation.tool}`} onClose={close}>
          {citation.url && <WebLink url={citation.url} />}
          {call && (
            <>
              <p className="hint">
                {call.server} · {callSummary(call)}
              </p>
              <Arguments values={call.arguments} />
            </>
          )}
          <p className="tool-output">
            <ResultText text={call?.result ?? citation.quote} citation={citation} />
          </p>
        </Panel>
      )}
    </ShowResult>
  );
}
