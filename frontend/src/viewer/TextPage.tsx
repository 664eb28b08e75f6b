import { useQuery } from "@tanstack/react-query";
import { useEffect, useRef } from "react";
import { api, body } from "../api/client";
import type { Document } from "../api/types";
import { Notice } from "../ui/Notice";
import { type Block, blocksOf, type Cell, spanOf } from "./blocks";
import type { Shown } from "./Reader";
import { Unplaced } from "./Unplaced";

function Words({ cell: { before, marked, after } }: { cell: Cell }) {
  return (
    <>
      {before}
      {marked && <mark>{marked}</mark>}
      {after}
    </>
  );
}

function BlockView({ block: { table, rows } }: { block: Block }) {
  if (!table)
    return (
      <div>
        {rows.flat().map((cell, line) => (
          <p key={line} dir="auto">
            <Words cell={cell} />
          </p>
        ))}
      </div>
    );
  return (
    <table>
      <tbody>
        {rows.map((cells, row) => (
          <tr key={row}>
            {cells.map((cell, column) => (
              <td key={column} dir="auto">
                <Words cell={cell} />
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

/** A page's text as the server read it, for the formats that have no picture. */
export function TextPage({ document: { id, characters }, page, passage }: Shown & { document: Document }) {
  const { data, error, refetch } = useQuery({
    // OCR adds to the text.
    queryKey: ["page", id, page, characters],
    queryFn: () => body(api.GET("/api/documents/{id}/pages/{n}", { params: { path: { id, n: page } } })),
  });
  const sheet = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (data && passage)
      sheet.current?.querySelector("mark")?.scrollIntoView({ block: "center", inline: "nearest" });
  }, [data, passage]);

  if (error)
    return (
      <Notice tone="error" onRetry={refetch}>
        {error.message}
      </Notice>
    );
  if (!data) return <p className="hint">Opening…</p>;
  const span = spanOf(data.text, passage);
  const blocks = blocksOf(data.text, span);
  return (
    <>
      {passage && !span && <Unplaced text={passage.text} />}
      <div className="text-page" ref={sheet}>
        {blocks.map((block, index) => (
          <BlockView key={index} block={block} />
        ))}
        {blocks.length === 0 && <p className="hint">No text has been read here.</p>}
      </div>
    </>
  );
}
