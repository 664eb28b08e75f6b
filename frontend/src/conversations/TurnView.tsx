import { useMemo, useRef, useState } from "react";
import { Answer } from "../answer/Answer";
import { AnswerActions } from "../answer/AnswerActions";
import { CoverageNote } from "../answer/CoverageNote";
import { Footnotes } from "../answer/Footnotes";
import { Outcome } from "../answer/Outcome";
import { Warnings } from "../answer/Warnings";
import type { Claim, Question, Turn } from "../api/types";
import { Approvals } from "../approvals/Approvals";
import { ComparisonTable } from "../comparison/ComparisonTable";
import { aroundTheTable } from "../comparison/surroundings";
import { cardsOf } from "../results/cards";
import { ResultCards } from "../results/ResultCards";
import { withoutRepeats } from "../results/repetition";
import { toolCalls } from "../runs/log";
import { Trace } from "../runs/Trace";
import { useRunLog } from "../runs/useRunLog";
import { CitedResults } from "../tools/CitedResults";
import { Notice } from "../ui/Notice";

const LONG_QUESTION = 200;
// A comparison's claims are all in its rows, which the typed table marks itself.
const NO_CLAIMS: Claim[] = [];

type Props = { turn: Turn; latest: boolean; onAsk?: (question: Question) => void };

export function TurnView({ turn, latest, onAsk }: Props) {
  const { query, result } = turn;
  const running = result.status === "running";
  const ended = !running && result.status !== "needs_approval";
  const article = useRef<HTMLElement>(null);
  // The work shows while it goes on and folds away after, unless the reader has chosen.
  const [chosen, setChosen] = useState<boolean | null>(null);
  const open = chosen ?? running;
  const { log, error, reconnecting, refetch } = useRunLog(result, running || open);
  const { answer, citations, warnings } = running ? log : result;
  const calls = running ? toolCalls(log) : result.tool_calls;

  const cards = useMemo(() => (running ? [] : cardsOf(result.tool_calls)), [running, result]);
  const text = running ? answer : withoutRepeats(answer, cards, calls);
  // Cards that stand in for the answer's text lead it. Otherwise they follow it, as receipts.
  const cardsLead = text !== answer;
  const results = <ResultCards cards={cards} result={result} />;
  const table = useMemo(
    () => result.comparison && <ComparisonTable comparison={result.comparison} runId={result.run_id} />,
    [result],
  );

  return (
    <article ref={article} className="turn" data-status={result.status} tabIndex={-1}>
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
      <CitedResults calls={calls}>
        {cardsLead && results}
        {text.trim() && result.status !== "not_found" && (
          <Answer
            text={table ? aroundTheTable(text, warnings) : text}
            claims={table ? NO_CLAIMS : result.claims}
            citations={citations}
            streaming={running}
            table={table}
          />
        )}
        {!cardsLead && results}
        <Approvals result={result} onDecided={() => article.current?.focus({ preventScroll: true })} />
        <Outcome result={result} latest={latest} />
        <Warnings warnings={warnings} answer={answer} calls={calls} error={result.error} />
        <Footnotes citations={citations} calls={calls} />
      </CitedResults>
      {ended && (
        <CoverageNote
          result={result}
          onReadAll={
            onAsk && ((ids) => onAsk({ query, selected_documents: ids, domain: null, thorough: true }))
          }
        />
      )}
      {ended && <AnswerActions turn={turn} onRetry={onAsk && (() => onAsk({ query }))} />}
    </article>
  );
}
