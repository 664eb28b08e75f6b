import { expect, test } from "vitest";
import { withoutThoroughAdvice } from "../answer/thorough";
import { aroundTheTable } from "./surroundings";

const NOTE = "my_spec.pdf was not checked in full. Ask again with `thorough` to check everything.";

test("rows and notes are left out, and the lead and legend stay", () => {
  const escaped = NOTE.replace(/[_`]/g, "\\$&");
  const answer = `**Lead.**\n\n| A |\n| --- |\n| 230 V [1] |\n\n${escaped}\n\n*† Legend.*`;
  expect(aroundTheTable(answer, [NOTE])).toBe("**Lead.**\n\n| A |\n| --- |\n\n*† Legend.*");
});

test("advice that is worded for the API is dropped, and nothing else", () => {
  expect(withoutThoroughAdvice(NOTE)).toBe("my_spec.pdf was not checked in full.");
  const offer = "To have every word read, ask again with `thorough: true`, which takes about 1.5 hours.";
  expect(withoutThoroughAdvice(`Not in a.pdf. ${offer}`)).toBe("Not in a.pdf.");
  expect(withoutThoroughAdvice("A thorough wash.")).toBe("A thorough wash.");
});
