import { type QueryClient, queryOptions } from "@tanstack/react-query";
import { api, body, byId } from "../api/client";
import { isSignedOut } from "../api/errors";
import type { Document } from "../api/types";

const POLL_MS = 2000;

async function everyDocument(): Promise<Document[]> {
  const documents: Document[] = [];
  let cursor: string | null = null;
  do {
    const query: { limit: number; cursor: string | null } = { limit: 1000, cursor };
    const page = await body(api.GET("/api/documents", { params: { query } }));
    documents.push(...page.documents);
    cursor = page.next_cursor;
  } while (cursor);
  return documents.reverse();
}

const unsettled = ({ status }: Document) => status === "reading" || status === "searchable";

/** Newest first. */
export const documentsQuery = queryOptions({
  queryKey: ["documents"],
  queryFn: everyDocument,
  refetchInterval: ({ state }) =>
    !isSignedOut(state.error) && (state.error || state.data?.some(unsettled)) ? POLL_MS : false,
});

export async function rememberDocument(queries: QueryClient, document: Document): Promise<void> {
  const { queryKey } = documentsQuery;
  if (!queries.getQueryData(queryKey)) return queries.refetchQueries({ queryKey });
  // A list that is on its way may be older than this document.
  await queries.cancelQueries({ queryKey });
  queries.setQueryData(queryKey, (known = []) => [document, ...known.filter(({ id }) => id !== document.id)]);
}

export async function deleteDocument(queries: QueryClient, id: string): Promise<void> {
  await body(api.DELETE("/api/documents/{id}", byId(id)));
  // The server has also taken the document's words out of every answer and log.
  void queries.resetQueries({ queryKey: ["run"] });
  void queries.invalidateQueries({ queryKey: ["conversation"] });
  await queries.invalidateQueries({ queryKey: documentsQuery.queryKey });
}
