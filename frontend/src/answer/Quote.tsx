import type { Citation } from "../api/types";
import { CALCULATOR } from "../tools/calls";
import { DELETED_QUOTE } from "./sources";

/** The cells of a table's row would run together if their tabs were shown as spaces. */
export const withCellBreaks = (text: string) => text.replace(/\s*\t\s*/g, " · ");

export function Quote({ citation: { quote, tool } }: { citation: Citation }) {
  if (!quote) return DELETED_QUOTE;
  return tool === CALCULATOR ? <span className="sum">{quote}</span> : <q>{withCellBreaks(quote)}</q>;
}
