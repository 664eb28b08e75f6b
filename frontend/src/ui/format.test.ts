import { expect, test } from "vitest";
import { duration, estimate, pageList, size } from "./format";

test("pages are listed as ranges, and counted when there are many ranges", () => {
  expect(pageList([7, 1, 2, 3])).toBe("pages 1–3, 7");
  expect(pageList([4])).toBe("page 4");
  expect(pageList(Array.from({ length: 20 }, (_, index) => index * 2))).toBe("20 pages");
});

test("estimates are rough", () => {
  expect([5, 700, 11_000].map(estimate)).toEqual(["about 1 minute", "about 12 minutes", "about 3 hours"]);
});

test("durations pick their unit", () => {
  expect([0.042, 3.21, 119.7].map(duration)).toEqual(["42 ms", "3.2 s", "2 min 0 s"]);
});

test("sizes pick their unit", () => {
  expect([0, 1536, 2000 * 2 ** 20].map(size)).toEqual(["0 bytes", "1.5 KB", "2 GB"]);
});
