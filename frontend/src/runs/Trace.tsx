import { ChevronRight } from "lucide-react";
import { Collapsible } from "radix-ui";
import type { Result } from "../api/types";
import { count, duration } from "../ui/format";
import { ProgressBar } from "../ui/ProgressBar";
import { agentName } from "./agentNames";
import { callsMade, type RunLog } from "./log";
import { PlanCard } from "./PlanCard";
import { StepCard } from "./StepCard";
import { Timeline } from "./Timeline";
import { useClock } from "./useClock";

function activity(log: RunLog): string {
  if (log.answer) return "Writing the answer";
  const step = log.steps.find(({ result }) => !result);
  if (log.progress && !step) return "Waiting for the model";
  if (!log.plan) return "Planning";
  const call = callsMade(log).find(({ result }) => !result);
  if (call) return `Calling ${call.name}`;
  return step ? `Consulting ${agentName(step.agent).toLowerCase()}` : "Putting it together";
}

/** While `brief`, finished cards show only their headings, which leaves room for the answer below. */
type Props = {
  log: RunLog;
  result: Result;
  open: boolean;
  brief: boolean;
  onOpenChange: (open: boolean) => void;
};

export function Trace({ log, result, open, brief, onOpenChange }: Props) {
  const running = result.status === "running";
  const now = useClock(log.at, running);
  const { seconds, llm_calls } = result.usage;
  const paused = result.status === "needs_approval";
  const sent = result.tool_calls.filter(({ wiring, outcome_unknown }) => wiring || outcome_unknown).length;
  const cost = [
    duration(seconds),
    llm_calls && count(llm_calls, "model call"),
    sent && count(sent, "tool call"),
  ]
    .filter(Boolean)
    .join(" · ");
  const state = running ? activity(log) : paused ? "Waiting for your approval" : undefined;

  return (
    <Collapsible.Root className="trace" open={open} onOpenChange={onOpenChange}>
      <Collapsible.Trigger className="trace-summary">
        <ChevronRight aria-hidden />
        <span className={running ? "working" : undefined}>{state ?? "How this was worked out"}</span>
        <span className="numeric">{running ? `${Math.floor(now)} s` : cost}</span>
      </Collapsible.Trigger>
      <span role="status" className="visually-hidden">
        {state ?? `Finished: ${result.status.replace("_", " ")}`}
      </span>
      {running && log.progress && (
        <ProgressBar label={log.progress.message} fraction={log.progress.fraction} />
      )}
      <Collapsible.Content>
        <ol className={brief ? "cards brief" : "cards"}>
          {log.plan && <PlanCard plan={log.plan} seconds={log.plannedAt} />}
          {log.steps.map((step) => (
            <StepCard key={`${step.agent} ${step.startedAt}`} step={step} now={now} run={result.status} />
          ))}
          {log.finished && <Timeline log={log} usage={result.usage} />}
        </ol>
      </Collapsible.Content>
    </Collapsible.Root>
  );
}
