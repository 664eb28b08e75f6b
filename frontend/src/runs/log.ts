import type {
  Citation,
  Evidence,
  ModelCall,
  Plan,
  Progress,
  RunEvent,
  StepResult,
  ToolCall,
} from "../api/types";

export type Work = { seq: number; at: number } & (
  | { type: "thought"; text: string }
  | { type: "call"; id: string; name: string; values: ToolCall["arguments"]; result?: ToolCall }
  | { type: "approval"; id: string; tool: string; decision?: "approve" | "edit" | "deny" }
);

export type Step = {
  agent: string;
  task: string;
  startedAt: number;
  endedAt?: number;
  evidence: Evidence[];
  work: Work[];
  result?: StepResult;
};

/** What a run's events add up to so far. Times are seconds since the run started. */
export type RunLog = {
  seq: number;
  at: number;
  finished: boolean;
  /** The id of the approval that the run is paused for. */
  awaiting?: string;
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
  const { seq, at } = event;
  const add = (item: Work) => ({ steps: withOpenStep(log.steps, ({ work }) => ({ work: [...work, item] })) });
  const amend = (change: (item: Work) => Work) => ({
    steps: withOpenStep(log.steps, ({ work }) => ({ work: work.map(change) })),
  });
  switch (event.type) {
    case "progress":
      return { progress: event };
    case "plan":
      return { plan: event.plan, plannedAt: event.at };
    case "step_started": {
      // A resumed run starts its unfinished step again.
      const { agent, task } = event;
      const { evidence = [], work = [] } = log.steps.find((step) => !step.result) ?? {};
      return {
        steps: [...log.steps.filter((step) => step.result), { agent, task, startedAt: at, evidence, work }],
      };
    }
    case "evidence":
      return {
        steps: withOpenStep(log.steps, ({ evidence }) => ({ evidence: [...evidence, ...event.evidence] })),
      };
    case "model_call":
      return { calls: [...log.calls, event] };
    case "thought":
      return add({ type: "thought", seq, at, text: event.text });
    case "tool_call":
      return add({ type: "call", seq, at, id: event.id, name: event.name, values: event.arguments });
    case "tool_result":
      return amend((item) =>
        item.type === "call" && item.id === event.id ? { ...item, result: event } : item,
      );
    case "approval_needed":
      return add({ type: "approval", seq, at, id: event.approval.id, tool: event.approval.tool });
    case "approval_decided": {
      const decision = event.decision === "approve" && event.arguments ? "edit" : event.decision;
      return amend((item) =>
        item.type === "approval" && item.id === event.approval_id ? { ...item, decision } : item,
      );
    }
    case "step_finished":
      return { steps: withOpenStep(log.steps, () => ({ result: event.step, endedAt: at })) };
    case "answer_delta":
      return { answer: log.answer + event.text, citations: [...log.citations, ...event.citations] };
    case "answer_reset":
      return { answer: "", citations: [] };
    case "run_finished":
      // A pause is not counted as seen, because the event that ends it takes its number.
      return event.result.status === "needs_approval"
        ? { seq: log.seq, awaiting: event.result.approvals[0]?.id }
        : { finished: true };
    default:
      return {};
  }
}

export function applyEvent(log: RunLog, event: RunEvent): RunLog {
  if (event.seq <= log.seq) return log;
  const warnings = "warnings" in event ? [...log.warnings, ...event.warnings] : log.warnings;
  // A step's progress outlasts the calls that it counts and the evidence that they find.
  const inStep = log.steps.some(({ result }) => !result) && ["model_call", "evidence"].includes(event.type);
  const passing = { progress: inStep ? log.progress : undefined, awaiting: undefined };
  return { ...log, seq: event.seq, at: event.at, ...passing, warnings, ...changes(log, event) };
}

export function callsMade(log: RunLog) {
  return log.steps.flatMap(({ work }) => work).filter((item) => item.type === "call");
}

export function toolCalls(log: RunLog): ToolCall[] {
  return callsMade(log).flatMap(({ result }) => result ?? []);
}
