import { infiniteQueryOptions, type QueryClient, queryOptions } from "@tanstack/react-query";
import { api, body, byId } from "../api/client";
import type { Result } from "../api/types";

export const conversationsQuery = infiniteQueryOptions({
  queryKey: ["conversations"],
  queryFn: ({ pageParam }) =>
    body(api.GET("/conversations", { params: { query: { limit: 50, cursor: pageParam } } })),
  initialPageParam: null as string | null,
  getNextPageParam: (page) => page.next_cursor,
});

export function conversationQuery(id: string) {
  return queryOptions({
    queryKey: ["conversation", id],
    queryFn: () => body(api.GET("/conversations/{id}", byId(id))),
  });
}

/** Puts a finished run's result in the place of its running turn. */
export async function settleTurn(queries: QueryClient, result: Result): Promise<void> {
  const { queryKey } = conversationQuery(result.conversation_id);
  const refetching = queries.isFetching({ queryKey }) > 0;
  queries.setQueryData(
    queryKey,
    (known) =>
      known && {
        ...known,
        turns: known.turns.map((turn) => (turn.result.run_id === result.run_id ? { ...turn, result } : turn)),
      },
  );
  // A reply that is on its way may still call the turn running.
  if (refetching) await queries.invalidateQueries({ queryKey });
}

export async function renameConversation(queries: QueryClient, id: string, title: string): Promise<void> {
  const renamed = await body(api.PATCH("/conversations/{id}", { ...byId(id), body: { title } }));
  queries.setQueryData(
    conversationQuery(id).queryKey,
    (known) => known && { ...known, title: renamed.title },
  );
  await queries.invalidateQueries({ queryKey: conversationsQuery.queryKey });
}

export async function deleteConversation(queries: QueryClient, id: string): Promise<void> {
  await body(api.DELETE("/conversations/{id}", byId(id)));
  queries.removeQueries({ queryKey: conversationQuery(id).queryKey });
  await queries.invalidateQueries({ queryKey: conversationsQuery.queryKey });
}
