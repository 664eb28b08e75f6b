import { expect, test } from "vitest";
import type { ComparisonRow } from "../api/types";
import { nextSort, type Sort, sorted } from "./sorting";

const ROWS = [
  { stated: "110 V", verdict: "met" },
  { stated: null, verdict: "not_stated" },
  { stated: "9 V", verdict: "not_met" },
] as ComparisonRow[];

const stated = (sort: Sort) => sorted(ROWS, sort).map((row) => row.stated);

test("a column sorts by number, up then down then not at all, with blanks last", () => {
  const up = nextSort(null, "stated");
  const down = nextSort(up, "stated");
  expect(stated(up)).toEqual(["9 V", "110 V", null]);
  expect(stated(down)).toEqual(["110 V", "9 V", null]);
  expect(stated(nextSort(down, "stated"))).toEqual(["110 V", null, "9 V"]);
});

test("verdicts sort with failures first", () => {
  expect(stated({ column: "verdict", direction: "ascending" })).toEqual(["9 V", null, "110 V"]);
});
