import { expect, test } from "vitest";
import type { RunEvent } from "../api/types";
import { applyEvent, EMPTY_LOG } from "./log";

function replay(...events: object[]) {
  return events
    .map((event, index) => ({ seq: index + 1, at: index, ...event }) as RunEvent)
    .reduce(applyEvent, EMPTY_LOG);
}

const delta = (text: string, ...numbers: number[]) => ({
  type: "answer_delta",
  text,
  citations: numbers.map((n) => ({ n })),
});

test("a reset drops the text and its citations", () => {
  const log = replay(delta("old [1]", 1), { type: "answer_reset" }, delta("new "), delta("text [2]", 2));
  expect(log).toMatchObject({ answer: "new text [2]", citations: [{ n: 2 }] });
});

test("repeated and unknown events change nothing", () => {
  expect(replay(delta("a"), { ...delta("a"), seq: 1 }, { type: "novel" }, delta("b")).answer).toBe("ab");
});

test("a step that starts again after a restart is one step, with its evidence", () => {
  const started = { type: "step_started", agent: "internal_agent", task: "" };
  const { steps } = replay(started, { type: "evidence", evidence: [{ n: 1 }] }, started);
  expect(steps).toMatchObject([{ startedAt: 2, evidence: [{ n: 1 }] }]);
});

test("progress lasts until its step ends", () => {
  const events = [
    { type: "step_started", agent: "internal_agent", task: "" },
    { type: "progress", message: "Reading", fraction: 0.5 },
    { type: "model_call" },
  ];
  expect(replay(...events).progress).toMatchObject({ fraction: 0.5 });
  expect(replay(...events, { type: "step_finished", step: {} }).progress).toBeUndefined();
  expect(replay(...events.slice(1)).progress).toBeUndefined();
});

test("a decision takes the number of the pause that it ends", () => {
  const approval = { id: "a", tool: "book_hotel" };
  const events = [
    { type: "step_started", agent: "travel_agent", task: "" },
    { type: "approval_needed", approval },
    { type: "run_finished", result: { status: "needs_approval", approvals: [approval] } },
  ];
  expect(replay(...events)).toMatchObject({ seq: 2, awaiting: "a", finished: false });
  const log = replay(...events, { type: "approval_decided", seq: 3, approval_id: "a", decision: "deny" });
  expect(log).toMatchObject({ awaiting: undefined, steps: [{ work: [{ decision: "deny" }] }] });
});
