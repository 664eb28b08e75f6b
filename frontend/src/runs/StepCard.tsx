import { Check, CircleAlert, CirclePause, CircleSlash, LoaderCircle, type LucideIcon } from "lucide-react";
import type { Result } from "../api/types";
import { duration } from "../ui/format";
import { agentName } from "./agentNames";
import { Card } from "./Card";
import { EvidenceList } from "./EvidenceList";
import type { Step } from "./log";
import { WorkList } from "./WorkList";

const ICONS: Record<string, LucideIcon> = {
  running: LoaderCircle,
  answered: Check,
  failed: CircleAlert,
  needs_approval: CirclePause,
  needs_input: CirclePause,
};

export function StepCard({ step, now, run }: { step: Step; now: number; run: Result["status"] }) {
  const { agent, task, startedAt, endedAt = now, evidence, work, result } = step;
  const status = result?.status ?? (run === "running" || run === "needs_approval" ? run : "stopped");
  const busy = status === "running";
  const time = busy ? `${Math.floor(now - startedAt)} s` : duration(endedAt - startedAt);
  const aside = busy || status === "answered" ? time : `${status.replace("_", " ")} · ${time}`;
  const title = result?.from_web ? "The web" : agentName(agent);
  return (
    <Card icon={ICONS[status] ?? CircleSlash} title={title} aside={aside} busy={busy}>
      <p className="clamped">{task}</p>
      {result?.error && <p className="error-text">{result.error.detail}</p>}
      <WorkList work={work} now={now} running={busy} />
      <EvidenceList evidence={evidence.filter(({ tool, document }) => document || !tool)} />
      {result?.answer && (
        <details>
          <summary>{result.by_code ? "Its findings, written by code" : "Its notes, before checking"}</summary>
          <p className="notes">{result.answer}</p>
        </details>
      )}
    </Card>
  );
}
