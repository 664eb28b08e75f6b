import { createContext, memo, use } from "react";
import Markdown, { type Components } from "react-markdown";
import remarkGfm from "remark-gfm";
import type { Citation, Claim } from "../api/types";
import { FootnoteMark } from "./FootnoteMark";
import { remarkClaims } from "./remarkClaims";

const SIGNS: Record<string, string> = {
  "†": "General knowledge, not verified",
  "‡": "Not borne out by the sources",
};

// Through a context, so that the components below keep their identity, and their focus, as text streams in.
const Citations = createContext<Citation[]>([]);

function Mark({ mark }: { mark: string }) {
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

const COMPONENTS: Components = {
  sup: ({ children }) => (typeof children === "string" ? <Mark mark={children} /> : <sup>{children}</sup>),
  // An image's address could carry a document's words to another server.
  img: ({ alt }) => <>[image{alt && `: ${alt}`}]</>,
  a: ({ href = "", children }) =>
    /^https?:\/\//i.test(href) ? (
      <a href={href} title={href} target="_blank" rel="noreferrer">
        {children}
      </a>
    ) : (
      children
    ),
  h1: "h3",
  h2: "h3",
};

type Props = { text: string; claims: Claim[]; citations: Citation[]; streaming: boolean };

export const Answer = memo(function Answer({ text, claims, citations, streaming }: Props) {
  const general = claims.length > 0 && claims.every(({ source }) => source === "model");
  const options = { source: text, claims, footnotes: citations.map(({ n }) => n) };
  return (
    <div className={general ? "answer general" : "answer"} aria-busy={streaming}>
      <Citations value={citations}>
        <Markdown
          // In answers a lone tilde means "about".
          remarkPlugins={[
            [remarkGfm, { singleTilde: false }],
            [remarkClaims, options],
          ]}
          components={COMPONENTS}
        >
          {text}
        </Markdown>
      </Citations>
    </div>
  );
});
