import { useState } from "react";
import { withCellBreaks } from "../answer/Quote";
import { sourceName } from "../answer/sources";
import type { Evidence } from "../api/types";
import { count } from "../ui/format";
import { placeOf, useViewer } from "../viewer/ViewerProvider";

const SHOWN_AT_FIRST = 3;

export function EvidenceList({ evidence }: { evidence: Evidence[] }) {
  const viewer = useViewer();
  const [all, setAll] = useState(false);
  if (evidence.length === 0) return null;
  return (
    <>
      <ul className="evidence" aria-label="Evidence">
        {evidence.slice(0, all ? undefined : SHOWN_AT_FIRST).map((item) => {
          const place = placeOf(item);
          return (
            <li key={item.n}>
              <button type="button" disabled={!place} onClick={() => place && viewer.open(place)}>
                <strong>{sourceName(item)}</strong> {withCellBreaks(item.text)}
              </button>
            </li>
          );
        })}
      </ul>
      {evidence.length > SHOWN_AT_FIRST && (
        <button type="button" className="link" onClick={() => setAll(!all)}>
          {all ? "Show fewer" : `Show all ${count(evidence.length, "passage")}`}
        </button>
      )}
    </>
  );
}
