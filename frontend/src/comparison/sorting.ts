import type { ComparisonRow } from "../api/types";
import { VERDICTS } from "./verdicts";

export type Column = "requirement" | "required" | "stated" | "verdict";
export type Sort = { column: Column; direction: "ascending" | "descending" } | null;

const words = new Intl.Collator(undefined, { numeric: true });

/** A third press gives the rules' own order back. */
export function nextSort(sort: Sort, column: Column): Sort {
  if (sort?.column !== column) return { column, direction: "ascending" };
  return sort.direction === "ascending" ? { column, direction: "descending" } : null;
}

/** Rows without a value come last in either direction. */
export function sorted(rows: ComparisonRow[], sort: Sort): ComparisonRow[] {
  if (!sort) return rows;
  const { column, direction } = sort;
  const sign = direction === "ascending" ? 1 : -1;
  return rows.toSorted((a, b) => {
    if (column === "verdict") return sign * (VERDICTS[a.verdict].rank - VERDICTS[b.verdict].rank);
    const [first, second] = [a[column], b[column]];
    return first && second ? sign * words.compare(first, second) : Number(!first) - Number(!second);
  });
}
