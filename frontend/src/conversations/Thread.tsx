import { useEffect, useRef } from "react";
import type { Conversation, Question } from "../api/types";
import { TurnView } from "./TurnView";

type Props = { conversation: Conversation; onAsk?: (question: Question) => void };

export function Thread({ conversation: { title, turns }, onAsk }: Props) {
  const scroller = useRef<HTMLDivElement>(null);
  const latest = turns.at(-1)?.result.run_id;

  // A new question moves to the top and its answer grows below it, so text never moves while it is read.
  useEffect(() => {
    const turn = scroller.current?.querySelector<HTMLElement>(".turn:last-child");
    if (latest && turn) scroller.current?.scrollTo({ top: turn.offsetTop + turn.clientTop });
  }, [latest]);

  return (
    <div className="scroller" ref={scroller}>
      <div className="column">
        <h1 className="visually-hidden">{title}</h1>
        {turns.map((turn) => (
          <TurnView
            key={turn.result.run_id}
            turn={turn}
            latest={turn.result.run_id === latest}
            onAsk={onAsk}
          />
        ))}
      </div>
    </div>
  );
}
