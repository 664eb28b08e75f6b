import type { Citation, Evidence, ToolCall } from "../api/types";
import { CALCULATOR, citedCall, isToolResult, MEMORY } from "../tools/calls";
import { ranges } from "../ui/format";
import { webAddress } from "../ui/webAddress";

export const DELETED_QUOTE = "This document has been deleted.";

function nameWithoutDocument(tool: string | null, url: string | null): string {
  if (tool === CALCULATOR) return "Calculator";
  if (tool === MEMORY) return "You said earlier";
  const address = webAddress(url);
  return address ? new URL(address).hostname : (tool ?? "Source");
}

export function sourceName({ document, page, location, tool, url }: Citation | Evidence): string {
  if (!document) return nameWithoutDocument(tool, url);
  if (location) return `${document}, ${location}`;
  return page ? `${document}, p. ${page}` : document;
}

type Source = { citation: Citation; numbers: number[]; call?: ToolCall };

/**
 * A tool's words are already in the answer or on a card, so its footnotes share one line with no quote.
 * Each page that it found on the web is a source of its own.
 */
export function sourcesOf(citations: Citation[], calls: ToolCall[]) {
  const sources: Source[] = [];
  for (const citation of citations) {
    const call = isToolResult(citation) && !citation.url ? citedCall(citation, calls) : undefined;
    const same = call && sources.find((source) => source.call === call);
    if (same) same.numbers.push(citation.n);
    else sources.push({ citation, numbers: [citation.n], call });
  }
  return sources.map(({ numbers, ...source }) => ({ ...source, label: ranges(numbers).join(", ") }));
}
