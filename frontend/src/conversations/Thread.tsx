import { useEffect, useRef } from "react";
import type { Conversation } from "../api/types";
import { TurnView } from "./TurnView";

type Props = { conversation: Conversation; onRetry?: (query: string) => void };

export function Thread({ conversation: { title, turns }, onRetry }: Props) {
  const column = useRef<HTMLDivElement>(null);
  const latest = turns.at(-1)?.result.run_id;

  // A new question moves to the top and its answer grows below it, so text never moves while it is read.
  useEffect(() => {
    if (latest) column.current?.lastElementChild?.scrollIntoView({ block: "start" });
  }, [latest]);

  return (
    <div className="scroller">
      <div className="column" ref={column}>
        <h1 className="visually-hidden">{title}</h1>
        {turns.map((turn) => (
          <TurnView key={turn.result.run_id} turn={turn} onRetry={onRetry} />
        ))}
      </div>
    </div>
  );
}
