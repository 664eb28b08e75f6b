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
