import type { Passage } from "./ViewerProvider";

/** A cell, or a line with no tab, cut where the passage begins and ends. */
export type Cell = { before: string; marked: string; after: string };
export type Block = { table: boolean; rows: Cell[][] };

/** Where the passage stands, in UTF-16 units. The server counts code points, and the words may repeat. */
export function spanOf(text: string, passage?: Passage): [number, number] | null {
  if (!passage) return null;
  const expected = Array.from(text).slice(0, passage.start).join("").length;
  // The page may have been read again since the passage was cited.
  const at = text.startsWith(passage.text, expected) ? expected : text.indexOf(passage.text);
  return at < 0 ? null : [at, at + passage.text.length];
}

/** Paragraphs and tables. A line with tabs is a table's row, and an empty line ends a block. */
export function blocksOf(text: string, span: [number, number] | null): Block[] {
  const [start, end] = span ?? [0, 0];
  const blocks: Block[] = [];
  let open: Block | undefined;
  let offset = 0;
  for (const line of text.split("\n")) {
    const row = line.split("\t").map((words) => {
      const [from, to] = [Math.max(start - offset, 0), Math.max(end - offset, 0)];
      offset += words.length + 1;
      return { before: words.slice(0, from), marked: words.slice(from, to), after: words.slice(to) };
    });
    const table = row.length > 1;
    if (line.trim() === "") open = undefined;
    else if (open?.table === table) open.rows.push(row);
    else {
      open = { table, rows: [row] };
      blocks.push(open);
    }
  }
  return blocks;
}
