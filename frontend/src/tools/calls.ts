import type { Citation, ToolCall } from "../api/types";
import { duration } from "../ui/format";

/** Cited for a figure that code derived from a document. It has a quote, the sum, and no call. */
export const CALCULATOR = "calculator";

/** Cited for what the person said in another conversation. It has a quote and no call. */
export const MEMORY = "memory";

export function isToolResult({ tool, document }: Citation): boolean {
  return tool !== null && !document;
}

/** A citation names its tool, which may have been called more than once. */
export function citedCall({ tool, quote }: Citation, calls: ToolCall[]): ToolCall | undefined {
  return calls.find(({ name, result }) => name === tool && result.includes(quote));
}

/** How a call ended, what carried it and how long it took. */
export function callSummary({ outcome_unknown, is_error, wiring, milliseconds }: ToolCall): string {
  if (outcome_unknown) return "outcome unknown";
  if (!wiring) return "not sent";
  const time = milliseconds < 1 ? "under 1 ms" : duration(milliseconds / 1000);
  return [...(is_error ? ["failed"] : []), wiring, time].join(" · ");
}
