import { useState } from "react";
import { Answer } from "../answer/Answer";
import { AnswerActions } from "../answer/AnswerActions";
import { CoverageNote } from "../answer/CoverageNote";
import { Footnotes } from "../answer/Footnotes";
import { Outcome } from "../answer/Outcome";
import type { Turn } from "../api/types";
import { Trace } from "../runs/Trace";
import { useRunLog } from "../runs/useRunLog";
import { Notice } from "../ui/Notice";

const LONG_QUESTION = 200;

export function TurnView({ turn, onRetry }: { turn: Turn; onRetry?: (query: string) => void }) {
  const { query, result } = turn;
  const running = result.status === "running";
  // The work shows while it goes on and folds away after, unless the reader has chosen.
  const [chosen, setChosen] = useState<boolean | null>(null);
  const open = chosen ?? running;
  const { log, error, reconnecting, refetch } = useRunLog(result.run_id, running || open);
  const { answer, citations, warnings } = running ? log : result;

  return (
    <article className="turn" data-status={result.status}>
      <h2 className={query.length > LONG_QUESTION ? "question long" : "question"}>{query}</h2>
      <Trace
        log={log}
        result={result}
        open={open}
        brief={chosen === null && answer !== ""}
        onOpenChange={setChosen}
      />
      {reconnecting && <Notice tone="warning">The connection to the server was lost. Reconnecting…</Notice>}
      {error && (
        <Notice tone="error" onRetry={refetch}>
          {error.message}
        </Notice>
      )}
      {answer && result.status !== "not_found" && (
        <Answer text={answer} claims={result.claims} citations={citations} streaming={running} />
      )}
      <Outcome result={result} />
      {[...new Set(warnings)]
        .filter((warning) => !(result.error && warning.endsWith(result.error.detail)))
        .map((warning) => (
          <Notice key={warning} tone="warning">
            {warning}
          </Notice>
        ))}
      <Footnotes citations={citations} />
      {!running && <CoverageNote coverage={result.coverage} />}
      {!running && <AnswerActions turn={turn} onRetry={onRetry && (() => onRetry(query))} />}
    </article>
  );
}
