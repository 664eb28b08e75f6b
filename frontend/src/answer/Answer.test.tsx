import { renderToStaticMarkup } from "react-dom/server";
import { expect, test } from "vitest";
import type { Citation, Claim } from "../api/types";
import { ViewerProvider } from "../viewer/ViewerProvider";
import { Answer } from "./Answer";
import { toMarkdown } from "./toMarkdown";

const CITATION: Citation = {
  n: 1,
  document: "a_b.pdf",
  document_id: "d",
  page: 2,
  quote: "Rated\n*230* V",
  start: 0,
  boxes: [],
  location: null,
  tool: null,
  url: null,
};

function render(text: string, sources: Record<string, Claim["source"]> = {}): string {
  const claims = Object.entries(sources).map(([words, source]) => {
    const start = Array.from(text.slice(0, text.indexOf(words))).length;
    return { text: words, start, end: start + Array.from(words).length, source, citations: [] };
  });
  return renderToStaticMarkup(
    <ViewerProvider>
      <Answer text={text} claims={claims} citations={[CITATION]} streaming={false} />
    </ViewerProvider>,
  );
}

function labelled(html: string, source: Claim["source"]): string {
  const spans = html.matchAll(new RegExp(`<span data-source="${source}">(.*?)</span>`, "g"));
  return Array.from(spans, (match) => match[1]).join("");
}

test("claims are placed by code point, across emphasis and escapes", () => {
  const html = render("🔌🔌 It is 2 \\* 115 V. [1] Perth **uses** 🦘 plugs. † Fine.", {
    "🔌🔌 It is 2 \\* 115 V.": "document",
    "Perth **uses** 🦘 plugs.": "model",
  });
  expect(labelled(html, "document")).toBe("🔌🔌 It is 2 * 115 V.");
  expect(labelled(html, "model")).toBe("Perth uses 🦘 plugs.");
});

test("claims are found in lists and tables", () => {
  const html = render("- One. ‡\n\n| a | b |\n| - | - |\n| Two | three [1] |", {
    "One.": "unsupported",
    "| Two | three": "document",
  });
  expect(labelled(html, "unsupported")).toBe("One.");
  expect(labelled(html, "document")).toBe("Twothree");
});

test("a number is a footnote only outside claims and code, and only if it has a citation", () => {
  const html = render("See [1] there. [1] And [7], `x[1]`.", { "See [1] there.": "document" });
  expect(html.match(/aria-label="Footnote/g)).toHaveLength(1);
  expect(html).toContain("And [7]");
});

test("HTML, images and links that are not web addresses stay text", () => {
  const html = render("<b>x</b> ![cat](/cat.png) [go](javascript:void(0)) [api](/api/documents)");
  expect(html).not.toMatch(/<(b|img|a)\b/);
  expect(html).toContain("[image: cat]");
});

test("an export lists its sources and holds no live HTML or image", () => {
  expect(toMarkdown("Volts?", "230 V [1] ![x](/x.png) <b> `<i>` 1 < 2", [CITATION])).toBe(
    "# Volts?\n\n230 V [1] !\\[x](/x.png) \\<b> `<i>` 1 < 2\n\n## Sources\n\n- [1] a\\_b.pdf, p. 2: “Rated \\*230\\* V”\n",
  );
});

test("an export gives a web source's address, and says what was remembered", () => {
  const tool = { ...CITATION, document: null, quote: "Q" };
  const citations = [
    { ...tool, tool: "web_search", url: "https://example.com/plugs" },
    { ...tool, n: 2, tool: "memory" },
  ];
  expect(toMarkdown("?", "A", citations)).toContain(
    "- [1] example.com: “Q” <https://example.com/plugs>\n- [2] You said earlier: “Q”\n",
  );
});
