import { ArrowDown, ArrowUp, ChevronsUpDown, Download } from "lucide-react";
import { useId, useState } from "react";
import { Mark } from "../answer/Mark";
import { withoutThoroughAdvice } from "../answer/thorough";
import type { Comparison, ComparisonRow } from "../api/types";
import { count } from "../ui/format";
import { type Column, nextSort, type Sort, sorted } from "./sorting";
import { VERDICTS } from "./verdicts";

const HEADINGS: Record<Column, string> = {
  requirement: "Requirement",
  stated: "Stated",
  required: "Required",
  verdict: "Verdict",
};
const ARROWS = { ascending: ArrowUp, descending: ArrowDown, none: ChevronsUpDown };
const EXPORTS = { csv: "CSV", md: "Markdown" };
const SHOWN_AT_FIRST = 100;
/** The server's required value when neither a document nor the model named one. */
const UNKNOWN = "Not known";

/** Keeps a figure on the same line as its unit. */
const unbroken = (text: string) => text.replace(/(?<=\d) (?=[\p{L}°%]{1,3}(?!\p{L}))/gu, "\u00a0");

const marks = (numbers: number[]) => numbers.map((n) => <Mark key={n} mark={String(n)} />);

function Required({ row: { required, required_citations: cited } }: { row: ComparisonRow }) {
  if (cited.length > 0) return [unbroken(required), marks(cited)];
  if (required === UNKNOWN) return <span className="hint">{required}</span>;
  return (
    <>
      <span data-source="model">{unbroken(required)}</span>
      <Mark mark="†" />
    </>
  );
}

function Row({ row }: { row: ComparisonRow }) {
  const { requirement, stated, verdict, reason, stated_citations } = row;
  const { word, icon: Icon } = VERDICTS[verdict];
  return (
    <tr data-verdict={verdict}>
      <th scope="row">{requirement}</th>
      <td data-label={HEADINGS.stated}>
        <div>
          {stated ? unbroken(stated) : <span className="hint">Nothing found</span>}
          {marks(stated_citations)}
        </div>
      </td>
      <td data-label={HEADINGS.required}>
        <div>
          <Required row={row} />
        </div>
      </td>
      <td className="outcome">
        <span className="verdict">
          <Icon aria-hidden /> {word}
        </span>
        {reason && <p className="reason">{withoutThoroughAdvice(reason)}</p>}
      </td>
    </tr>
  );
}

export function ComparisonTable({ comparison, runId }: { comparison: Comparison; runId: string }) {
  const { subject, rules, rows } = comparison;
  const [sort, setSort] = useState<Sort>(null);
  const [all, setAll] = useState(false);
  const shown = sorted(rows, sort).slice(0, all ? undefined : SHOWN_AT_FIRST);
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
          {shown.map((row) => (
            <Row key={rows.indexOf(row)} row={row} />
          ))}
        </tbody>
      </table>
      {rows.length > SHOWN_AT_FIRST && (
        <button type="button" className="link" onClick={() => setAll(!all)}>
          {all ? "Show fewer" : `Show all ${count(rows.length, "row")}`}
        </button>
      )}
    </div>
  );
}
