import { ArrowDown, ArrowUp, ChevronsUpDown, Download } from "lucide-react";
import { useId, useState } from "react";
import { Mark } from "../answer/Mark";
import type { Comparison, ComparisonRow } from "../api/types";
import { type Column, nextSort, type Sort, sorted } from "./sorting";
import { VERDICTS } from "./verdicts";

const HEADINGS: Record<Column, string> = {
  requirement: "Requirement",
  required: "Required",
  stated: "Stated",
  verdict: "Verdict",
};
const ARROWS = { ascending: ArrowUp, descending: ArrowDown, none: ChevronsUpDown };
const EXPORTS = { csv: "CSV", md: "Markdown" };

const marks = (numbers: number[]) => numbers.map((n) => <Mark key={n} mark={String(n)} />);

function Row({ row }: { row: ComparisonRow }) {
  const { requirement, required, stated, verdict, reason, required_citations, stated_citations } = row;
  const { word, icon: Icon } = VERDICTS[verdict];
  const general = required_citations.length === 0;
  return (
    <tr data-verdict={verdict}>
      <th scope="row">{requirement}</th>
      <td data-label={HEADINGS.required}>
        <div>
          <span data-source={general ? "model" : undefined}>{required}</span>
          {general ? <Mark mark="†" /> : marks(required_citations)}
        </div>
      </td>
      <td data-label={HEADINGS.stated}>
        <div>
          {stated ?? <span className="hint">Nothing found</span>}
          {marks(stated_citations)}
        </div>
      </td>
      <td className="outcome">
        <span className="verdict">
          <Icon aria-hidden /> {word}
        </span>
        {reason && <p className="reason">{reason}</p>}
      </td>
    </tr>
  );
}

export function ComparisonTable({ comparison, runId }: { comparison: Comparison; runId: string }) {
  const { subject, rules, rows } = comparison;
  const [sort, setSort] = useState<Sort>(null);
  const title = useId();
  return (
    <div className="comparison">
      <div className="comparison-head">
        <p id={title}>
          <strong>{subject}</strong> against{" "}
          {rules ? <strong>{rules}</strong> : "rules from general knowledge, not verified"}
        </p>
        <div>
          {Object.entries(EXPORTS).map(([extension, name]) => (
            <a
              key={extension}
              className="button quiet"
              href={`/runs/${runId}/comparison.${extension}`}
              aria-label={`Download the table as ${name}`}
              download
            >
              <Download aria-hidden /> {name}
            </a>
          ))}
        </div>
      </div>
      <table aria-labelledby={title}>
        <thead>
          <tr>
            {(Object.keys(HEADINGS) as Column[]).map((column) => {
              const direction = sort?.column === column ? sort.direction : undefined;
              const Arrow = ARROWS[direction ?? "none"];
              return (
                <th key={column} scope="col" aria-sort={direction}>
                  <button type="button" onClick={() => setSort(nextSort(sort, column))}>
                    {HEADINGS[column]} <Arrow aria-hidden />
                  </button>
                </th>
              );
            })}
          </tr>
        </thead>
        <tbody>
          {sorted(rows, sort).map((row) => (
            <Row key={rows.indexOf(row)} row={row} />
          ))}
        </tbody>
      </table>
    </div>
  );
}
