import { useMutation } from "@tanstack/react-query";
import { Search } from "lucide-react";
import { useEffect, useRef } from "react";
import { withCellBreaks } from "../answer/Quote";
import { api, body } from "../api/client";
import { Notice } from "../ui/Notice";
import { type Place, useViewer } from "./ViewerProvider";

const MOST_HITS = 20;

/** The server's search, so it also finds the words of a scan. */
export function DocumentSearch({ place: { documentId, filename } }: { place: Place }) {
  const viewer = useViewer();
  const field = useRef<HTMLInputElement>(null);
  const search = useMutation({
    mutationFn: (query: string) =>
      body(api.POST("/api/search", { body: { query, documents: [documentId], limit: MOST_HITS } })),
  });
  useEffect(() => field.current?.focus(), []);
  const hits = search.data?.results ?? [];

  return (
    <search className="document-search">
      <form
        onSubmit={(event) => {
          event.preventDefault();
          const query = field.current?.value.trim();
          if (query) search.mutate(query);
        }}
      >
        <label className="filter">
          <Search aria-hidden />
          <input ref={field} type="search" aria-label="Words to find" placeholder="Type words, then Enter" />
        </label>
      </form>
      <p role="status" className="hint">
        {search.isPending ? "Searching…" : search.isSuccess && hits.length === 0 && "No passage matches."}
      </p>
      {search.error && <Notice tone="error">{search.error.message}</Notice>}
      {hits.length > 0 && (
        <ul className="evidence" aria-label="Passages found, best first">
          {hits.map(({ page, text, location }, rank) => (
            <li key={rank}>
              <button
                type="button"
                aria-current={viewer.place?.page === page && viewer.place.passage?.text === text}
                onClick={() => viewer.show({ documentId, filename, page, passage: { start: 0, text } })}
              >
                <strong>{location ?? `p. ${page}`}</strong> {withCellBreaks(text)}
              </button>
            </li>
          ))}
        </ul>
      )}
    </search>
  );
}
