import type { Citation } from "../api/types";
import { webAddress } from "../ui/webAddress";
import { DELETED_QUOTE, sourceName } from "./sources";

function literal(text: string): string {
  return text.replace(/\s+/g, " ").replace(/[\\`*_[\]<>#|~&]/g, "\\$&");
}

/** The plain words of text that the server has escaped for Markdown. */
export const unescaped = (markdown: string) => markdown.replace(/\\([^\p{L}\p{N}\s])/gu, "$1");

/** As on the page, HTML and images in an answer stay text in whatever opens the file. Code is left alone. */
function inert(answer: string): string {
  return answer.replace(/^```[\s\S]*?^```|\\.|`[^`\n]+`|(<(?=[a-z/!?])|!(?=\[))/gim, (whole, opener) =>
    opener === "!" ? "!\\" : opener ? "\\<" : whole,
  );
}

export function toMarkdown(query: string, answer: string, citations: Citation[]): string {
  const sources = citations.map((citation) => {
    const quote = citation.quote ? `“${literal(citation.quote)}”` : DELETED_QUOTE;
    const address = webAddress(citation.url);
    return `- [${citation.n}] ${literal(sourceName(citation))}: ${quote}${address ? ` <${address}>` : ""}`;
  });
  const parts = [
    `# ${literal(query)}`,
    inert(answer),
    ...(sources.length > 0 ? ["## Sources", sources.join("\n")] : []),
  ];
  return `${parts.join("\n\n")}\n`;
}
