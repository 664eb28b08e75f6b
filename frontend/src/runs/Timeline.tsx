import { Timer } from "lucide-react";
import type { Result } from "../api/types";
import { duration } from "../ui/format";
import { agentName } from "./agentNames";
import { Card } from "./Card";
import { callsMade, type RunLog } from "./log";

type Span = { label: string; start: number; seconds: number; kind?: "call" | "call tool"; note?: string };

function tokens({ input_tokens, output_tokens }: { input_tokens: number; output_tokens: number }): string {
  return `${input_tokens.toLocaleString("en")} tokens in, ${output_tokens.toLocaleString("en")} out`;
}

function spansOf(log: RunLog): Span[] {
  const spans: Span[] = [
    { label: "Plan", start: 0, seconds: log.plan ? log.plannedAt : log.at },
    ...log.steps.map(({ agent, startedAt, endedAt = log.at }) => ({
      label: agentName(agent),
      start: startedAt,
      seconds: endedAt - startedAt,
    })),
    ...log.calls.map(
      (call): Span => ({
        label: `Model: ${call.purpose.replaceAll("_", " ")}`,
        start: Math.max(0, call.at - call.seconds),
        seconds: call.seconds,
        kind: "call",
        note: tokens(call),
      }),
    ),
    ...callsMade(log).flatMap(({ name, at, result }): Span[] =>
      result?.wiring
        ? [
            {
              label: `Tool: ${name.replaceAll("_", " ")}`,
              start: at,
              seconds: result.milliseconds / 1000,
              kind: "call tool",
              note: result.wiring,
            },
          ]
        : [],
    ),
  ];
  // By its middle, a call sorts after the step that made it, however the times were rounded.
  const order = (span: Span) => span.start + (span.kind ? span.seconds / 2 : 0);
  return spans.sort((a, b) => order(a) - order(b));
}

export function Timeline({ log, usage }: { log: RunLog; usage: Result["usage"] }) {
  const share = (seconds: number) => `${(100 * seconds) / (log.at || 1)}%`;
  return (
    <Card icon={Timer} title="Timeline" aside={usage.llm_calls > 0 ? tokens(usage) : "no model calls"}>
      <ul className="timeline">
        {spansOf(log).map(({ label, start, seconds, kind, note }, index) => (
          <li key={index} className={kind}>
            <span>
              {label}
              {note && <small>{note}</small>}
            </span>
            <span className="track">
              <span style={{ left: share(start), width: share(seconds) }} />
            </span>
            <span className="numeric">{duration(seconds)}</span>
          </li>
        ))}
      </ul>
    </Card>
  );
}
