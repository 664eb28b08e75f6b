import { createContext, use } from "react";
import type { Citation } from "../api/types";
import { FootnoteMark } from "./FootnoteMark";

const SIGNS: Record<string, string> = {
  "†": "General knowledge, not verified",
  "‡": "Not borne out by the sources",
};

export const Citations = createContext<Citation[]>([]);

/** A footnote's number or a sign. */
export function Mark({ mark }: { mark: string }) {
  const citation = use(Citations).find(({ n }) => String(n) === mark);
  // The word joiner keeps a mark from wrapping onto a line of its own.
  if (citation)
    return (
      <span className="joined">
        {"\u2060"}
        <FootnoteMark citation={citation} />
      </span>
    );
  return (
    <span className="sign" role="img" aria-label={SIGNS[mark]} title={SIGNS[mark]}>
      {mark}
    </span>
  );
}
