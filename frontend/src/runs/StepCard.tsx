import { Check, CircleAlert, CircleSlash, LoaderCircle } from "lucide-react";
import { duration } from "../ui/format";
import { agentName } from "./agentNames";
import { Card } from "./Card";
import { EvidenceList } from "./EvidenceList";
import type { Step } from "./log";

export function StepCard({ step, now, running }: { step: Step; now: number; running: boolean }) {
  const { agent, task, startedAt, evidence, result } = step;
  const status = result?.status ?? (running ? "running" : "stopped");
  const busy = status === "running";
  const icon = busy
    ? LoaderCircle
    : status === "answered"
      ? Check
      : status === "failed"
        ? CircleAlert
        : CircleSlash;
  const time = busy ? `${Math.floor(now - startedAt)} s` : duration(result?.seconds ?? now - startedAt);
  const aside = busy || status === "answered" ? time : `${status.replace("_", " ")} · ${time}`;
  return (
    <Card icon={icon} title={agentName(agent)} aside={aside} busy={busy}>
      <p className="clamped">{task}</p>
      {result?.error && <p className="error-text">{result.error.detail}</p>}
      <EvidenceList evidence={evidence} />
      {result?.answer && (
        <details>
          <summary>Its notes, before checking</summary>
          <p className="notes">{result.answer}</p>
        </details>
      )}
    </Card>
  );
}
