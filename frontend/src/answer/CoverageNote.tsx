import { BookOpen } from "lucide-react";
import type { Coverage } from "../api/types";
import { count, pageList } from "../ui/format";

function describe({ complete, pages, read, unreadable, pending, left_out }: Coverage): string {
  if (complete) return `read in full (${count(pages, "page")})`;
  const parts = [read.length > 0 ? `passages read from ${pageList(read)} of ${pages}` : "nothing read"];
  if (left_out.length > 0) parts.push(`${count(left_out.length, "page")} left out`);
  if (unreadable.length > 0) parts.push(`${pageList(unreadable)} unreadable`);
  if (pending.length > 0) parts.push(`${pageList(pending)} still being read`);
  return parts.join("; ");
}

export function CoverageNote({ coverage }: { coverage: Coverage[] }) {
  if (coverage.length === 0) return null;
  const lines = new Set(coverage.map((item) => `${item.document}: ${describe(item)}`));
  return (
    <ul className="coverage" aria-label="What was read">
      {[...lines].map((line) => (
        <li key={line}>
          <BookOpen aria-hidden /> {line}
        </li>
      ))}
    </ul>
  );
}
