import type { Citation, Evidence, ModelCall, Plan, Progress, RunEvent, StepResult } from "../api/types";

export type Step = {
  agent: string;
  task: string;
  startedAt: number;
  evidence: Evidence[];
  result?: StepResult;
};

/** What a run's events add up to so far. Times are seconds since the run started. */
export type RunLog = {
  seq: number;
  at: number;
  finished: boolean;
  progress?: Progress;
  plan?: Plan;
  plannedAt: number;
  steps: Step[];
  calls: ModelCall[];
  answer: string;
  citations: Citation[];
  warnings: string[];
};

export const EMPTY_LOG: RunLog = {
  seq: 0,
  at: 0,
  finished: false,
  plannedAt: 0,
  steps: [],
  calls: [],
  answer: "",
  citations: [],
  warnings: [],
};

function withOpenStep(steps: Step[], change: (step: Step) => Partial<Step>): Step[] {
  return steps.map((step) => (step.result ? step : { ...step, ...change(step) }));
}

function changes(log: RunLog, event: RunEvent): Partial<RunLog> {
  switch (event.type) {
    case "progress":
      return { progress: event };
    case "plan":
      return { plan: event.plan, plannedAt: event.at };
    case "step_started": {
      // A resumed run starts its unfinished step again.
      const { agent, task, at } = event;
      const evidence = log.steps.find((step) => !step.result)?.evidence ?? [];
      return {
        steps: [...log.steps.filter((step) => step.result), { agent, task, startedAt: at, evidence }],
      };
    }
    case "evidence":
      return {
        steps: withOpenStep(log.steps, ({ evidence }) => ({ evidence: [...evidence, ...event.evidence] })),
      };
    case "model_call":
      return { calls: [...log.calls, event] };
    case "step_finished":
      return { steps: withOpenStep(log.steps, () => ({ result: event.step })) };
    case "answer_delta":
      return { answer: log.answer + event.text, citations: [...log.citations, ...event.citations] };
    case "answer_reset":
      return { answer: "", citations: [] };
    case "run_finished":
      return { finished: true };
    default:
      return {};
  }
}

export function applyEvent(log: RunLog, event: RunEvent): RunLog {
  if (event.seq <= log.seq) return log;
  const warnings = "warnings" in event ? [...log.warnings, ...event.warnings] : log.warnings;
  return { ...log, seq: event.seq, at: event.at, progress: undefined, warnings, ...changes(log, event) };
}
