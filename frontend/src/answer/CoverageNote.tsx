import { useQuery } from "@tanstack/react-query";
import { BookOpen, BookOpenText } from "lucide-react";
import type { Coverage, Result } from "../api/types";
import { type Unit, unitOf } from "../documents/formats";
import { documentsQuery } from "../documents/queries";
import { count, estimate, pageList } from "../ui/format";
import { advisesThorough } from "./thorough";

function describe({ complete, pages, read, unreadable, pending, left_out }: Coverage, unit: Unit): string {
  if (complete) return unit === "part" ? "read in full" : `read in full (${count(pages, unit)})`;
  const sampled = pages > 1 ? `passages read from ${pageList(read, unit)} of ${pages}` : "some passages read";
  const parts = [read.length > 0 ? sampled : "nothing read"];
  if (left_out.length > 0) parts.push(`${count(left_out.length, unit)} left out`);
  if (unreadable.length > 0) parts.push(`${pageList(unreadable, unit)} unreadable`);
  if (pending.length > 0) parts.push(`${pageList(pending, unit)} still being read`);
  return parts.join("; ");
}

type Props = { result: Result; onReadAll?: (documentIds: string[]) => void };

export function CoverageNote({ result: { coverage, warnings, comparison }, onReadAll }: Props) {
  const { data: documents = [] } = useQuery(documentsQuery);
  if (coverage.length === 0) return null;
  const items = [...new Map(coverage.map((item) => [item.document_id, item])).values()].map((item) => ({
    ...item,
    stored: documents.find(({ id }) => id === item.document_id),
  }));
  const kept = items.filter(({ stored }) => stored);
  const seconds = kept.flatMap(({ thorough_seconds }) => thorough_seconds ?? []);
  const wait = seconds.length > 0 && ` (${estimate(seconds.reduce((sum, part) => sum + part))})`;
  // A comparison that stopped early has no estimate.
  const notes = [...warnings, ...(comparison?.rows.map(({ reason }) => reason) ?? [])];
  const offered = wait || (kept.length > 0 && notes.some(advisesThorough));
  return (
    <div className="coverage">
      <ul aria-label="What was read">
        {items.map((item) => (
          <li key={item.document_id}>
            <BookOpen aria-hidden /> {item.document}:{" "}
            {describe(item, item.stored ? unitOf(item.stored) : "page")}
          </li>
        ))}
      </ul>
      {offered && (
        <button
          type="button"
          className="button"
          aria-disabled={!onReadAll}
          onClick={() => onReadAll?.(kept.map(({ document_id }) => document_id))}
        >
          <BookOpenText aria-hidden /> Read all of it{wait}
        </button>
      )}
    </div>
  );
}
