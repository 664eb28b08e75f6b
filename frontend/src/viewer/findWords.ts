import type { Box } from "../api/types";

const LETTER = /[\p{L}\p{N}]/u;

/** pdf.js and the server differ on spaces, hyphens and ligatures, so only letters and digits are compared. */
const lettersOf = (unit: string) =>
  unit
    .normalize("NFKD")
    .split("")
    .filter((part) => LETTER.test(part));

/** Boxes for words that came without any, from pdf.js's text. None unless they stand there exactly once. */
export function findWords(sheet: HTMLElement, words: string): Box[] {
  const letters: { letter: string; node: Node; offset: number }[] = [];
  const walker = document.createTreeWalker(sheet, NodeFilter.SHOW_TEXT);
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    for (const [offset, unit] of (node.nodeValue ?? "").split("").entries()) {
      for (const letter of lettersOf(unit)) letters.push({ letter, node, offset });
    }
  }
  const text = letters.map(({ letter }) => letter).join("");
  const wanted = words.split("").flatMap(lettersOf).join("");
  const at = text.indexOf(wanted);
  if (at < 0 || at !== text.lastIndexOf(wanted)) return [];

  const ranges = new Map<Node, Range>();
  for (const { node, offset } of letters.slice(at, at + wanted.length)) {
    const range = ranges.get(node) ?? new Range();
    if (!ranges.has(node)) range.setStart(node, offset);
    range.setEnd(node, offset + 1);
    ranges.set(node, range);
  }
  const { x, y, width, height } = sheet.getBoundingClientRect();
  return [...ranges.values()].map((range) => {
    const { left, top, right, bottom } = range.getBoundingClientRect();
    return [(left - x) / width, (top - y) / height, (right - x) / width, (bottom - y) / height];
  });
}
