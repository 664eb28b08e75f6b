import { Download } from "lucide-react";
import { FootnoteMark } from "../answer/FootnoteMark";
import { sourcesOf } from "../answer/sources";
import type { Result } from "../api/types";
import type { ResultCard } from "./cards";

function CardView({ card, result }: { card: ResultCard; result: Result }) {
  const { icon: Icon, title, rows, total, files, call, data, covers } = card;
  const sources = sourcesOf(result.citations, result.tool_calls).filter(
    (source) => source.call && covers.includes(source.call),
  );
  return (
    <li className="result" aria-label={title}>
      <div className="result-head">
        <Icon aria-hidden />
        <div>
          <h3>{title}</h3>
          {sources.map(({ citation, label }) => (
            <FootnoteMark key={label} citation={citation} label={label} />
          ))}
        </div>
        <span className="badge">{data.simulated === true ? "Simulated" : `From ${call.server}`}</span>
      </div>
      {rows.length > 0 && (
        <ul className="result-rows">
          {rows.map(({ title, detail, code, price }, index) => (
            <li key={index}>
              <div>
                <strong>{title}</strong> {detail && <span className="hint">{detail}</span>}
                {code && (
                  <p className="hint">
                    Confirmation <code>{code}</code>
                  </p>
                )}
              </div>
              {price && <span className="price">{price}</span>}
            </li>
          ))}
          {total && (
            <li className="total">
              Total <span className="price">{total}</span>
            </li>
          )}
        </ul>
      )}
      {files.length > 0 && (
        <div className="result-files">
          {files.map((name) => (
            <a
              key={name}
              className="button"
              href={`/runs/${result.run_id}/attachments/${encodeURIComponent(name)}`}
              download
            >
              <Download aria-hidden /> Download {name}
            </a>
          ))}
        </div>
      )}
    </li>
  );
}

export function ResultCards({ cards, result }: { cards: ResultCard[]; result: Result }) {
  if (cards.length === 0) return null;
  return (
    <ul className="results" aria-label="Results">
      {cards.map((card) => (
        <CardView key={card.call.id} card={card} result={result} />
      ))}
    </ul>
  );
}
