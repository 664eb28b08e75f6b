import {
  Check,
  CircleAlert,
  CircleHelp,
  CircleSlash,
  Lightbulb,
  LoaderCircle,
  type LucideIcon,
  ShieldQuestion,
} from "lucide-react";
import type { ToolCall } from "../api/types";
import { Arguments, asText } from "../tools/Arguments";
import { callSummary } from "../tools/calls";
import { duration } from "../ui/format";
import type { Work } from "./log";

type Clock = { now: number; running: boolean };

const PREVIEW_LENGTH = 200;
const DECISIONS = { approve: "You approved", edit: "You edited and approved", deny: "You denied" };

function endIcon(result?: ToolCall): LucideIcon {
  if (!result || result.outcome_unknown) return CircleHelp;
  if (!result.wiring) return CircleSlash;
  return result.is_error ? CircleAlert : Check;
}

function Call({ call, now, running }: Clock & { call: Extract<Work, { type: "call" }> }) {
  const { name, values, at, result } = call;
  const busy = running && !result;
  const Icon = busy ? LoaderCircle : endIcon(result);
  return (
    <li>
      <Icon aria-hidden className={busy ? "spinning" : undefined} />
      <details>
        <summary>
          <span className="card-head">
            <code>{name}</code>
            <span className="numeric">
              {result ? callSummary(result) : busy ? `${Math.floor(now - at)} s` : "no reply"}
            </span>
          </span>
          <span className="preview">{Object.values(values).flat().map(asText).join(", ")}</span>
          {result && (
            <span className={result.is_error ? "preview warning-text" : "preview"}>
              → {result.result.slice(0, PREVIEW_LENGTH).replaceAll("**", "")}
            </span>
          )}
        </summary>
        <Arguments values={values} />
        {result && <p className="tool-output">{result.result}</p>}
      </details>
    </li>
  );
}

/** A tool agent's thoughts, calls and approvals, in order. */
export function WorkList({ work, ...clock }: Clock & { work: Work[] }) {
  if (work.length === 0) return null;
  return (
    <ol className="work" aria-label="Thoughts and tool calls">
      {work.map((item) =>
        item.type === "call" ? (
          <Call key={item.seq} call={item} {...clock} />
        ) : (
          <li key={item.seq}>
            {item.type === "thought" ? <Lightbulb aria-hidden /> : <ShieldQuestion aria-hidden />}
            <div className="thought">
              <p className="notes">
                {item.type === "thought"
                  ? item.text
                  : `${item.decision ? DECISIONS[item.decision] : "Asked to call"} ${item.tool}`}
              </p>
              <span className="numeric">at {duration(item.at)}</span>
            </div>
          </li>
        ),
      )}
    </ol>
  );
}
