import type { Citation, Evidence, ToolCall } from "../api/types";
import { CALCULATOR, citedCall, isToolResult } from "../tools/calls";
import { ranges } from "../ui/format";

export const DELETED_QUOTE = "This document has been deleted.";

export function sourceName({ document, page, location, tool, url }: Citation | Evidence): string {
  if (!document) return tool === CALCULATOR ? "Calculator" : (tool ?? url ?? "Source");
  if (location) return `${document}, ${location}`;
  return page ? `${document}, p. ${page}` : document;
}

type Source = { citation: Citation; numbers: number[]; call?: ToolCall };

/** A tool's words are already in the answer or on a card, so its footnotes share one line with no quote. */
export function sourcesOf(citations: Citation[], calls: ToolCall[]) {
  const sources: Source[] = [];
  for (const citation of citations) {
    const call = isToolResult(citation) ? citedCall(citation, calls) : undefined;
    const same = call && sources.find((source) => source.call === call);
    if (same) same.numbers.push(citation.n);
    else sources.push({ citation, numbers: [citation.n], call });
  }
  return sources.map(({ numbers, ...source }) => ({ ...source, label: ranges(numbers).join(", ") }));
}
