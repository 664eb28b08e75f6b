import { expect, test } from "vitest";
import { blocksOf, spanOf } from "./blocks";

test("lines with tabs are a table's rows", () => {
  const blocks = blocksOf("Prices\na\tb\n\tc\n\nx\ty\nThe end", null);
  expect(blocks.map(({ table, rows }) => [table, rows.length])).toEqual([
    [false, 1],
    [true, 2],
    [true, 1],
    [false, 1],
  ]);
});

test("any span, counted in code points, is marked exactly where it stands", () => {
  const points = Array.from("🔌a a\n\na\t🦘\ta\n\ta\na a");
  const text = points.join("");
  const bare = (words: string) => words.replace(/[\t\n]/g, "");
  for (let start = 0; start < points.length; start++) {
    for (let end = start + 1; end <= points.length; end++) {
      const quote = points.slice(start, end).join("");
      const cells = blocksOf(text, spanOf(text, { start, text: quote })).flatMap(({ rows }) => rows.flat());
      const shown = cells.map(({ before, marked, after }) => before + marked.replace(/./gu, "#") + after);
      const expected = points.map((point, at) => (at >= start && at < end && bare(point) ? "#" : point));
      expect(shown.join("")).toBe(bare(expected.join("")));
    }
  }
});

test("a passage that has moved is still found, and one that has gone is not", () => {
  expect(spanOf("one two", { start: 0, text: "two" })).toEqual([4, 7]);
  expect(spanOf("one two", { start: 0, text: "three" })).toBeNull();
});
