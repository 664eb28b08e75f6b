import { createContext, memo, type ReactNode, use } from "react";
import Markdown, { type Components } from "react-markdown";
import remarkGfm from "remark-gfm";
import type { Citation, Claim } from "../api/types";
import { Citations, Mark } from "./Mark";
import { remarkClaims } from "./remarkClaims";

// Through contexts, so that the components below keep their identity, and their focus, as text streams in.
const TypedTable = createContext<ReactNode>(null);

function Table({ children }: { children?: ReactNode }) {
  return (
    use(TypedTable) || (
      // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll a wide table
      <table className="plain" tabIndex={0}>
        {children}
      </table>
    )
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
  table: Table,
  h1: "h3",
  h2: "h3",
};

/** `table` takes the place of the one in the text. */
type Props = { text: string; claims: Claim[]; citations: Citation[]; streaming: boolean; table?: ReactNode };

export const Answer = memo(function Answer({ text, claims, citations, streaming, table }: Props) {
  const general = claims.length > 0 && claims.every(({ source }) => source === "model");
  const options = { source: text, claims, footnotes: citations.map(({ n }) => n) };
  return (
    <div className={general ? "answer general" : "answer"} aria-busy={streaming}>
      <Citations value={citations}>
        <TypedTable value={table}>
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
        </TypedTable>
      </Citations>
    </div>
  );
});
