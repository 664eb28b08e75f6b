import { infiniteQueryOptions, queryOptions } from "@tanstack/react-query";
import { api, body } from "../api/client";
import type { Memory } from "../api/types";

const PAGE_SIZE = 20;

type Paging = { limit: number; cursor: string | null };

function paged<Page extends { next_cursor: string | null }>(
  queryKey: string[],
  read: (query: Paging) => Promise<Page>,
) {
  return infiniteQueryOptions({
    queryKey,
    queryFn: ({ pageParam }) => read({ limit: PAGE_SIZE, cursor: pageParam }),
    initialPageParam: null as string | null,
    getNextPageParam: (page) => page.next_cursor,
  });
}

export const meQuery = queryOptions({ queryKey: ["me"], queryFn: () => body(api.GET("/me")) });

export const keysQuery = paged(["keys"], (query) => body(api.GET("/keys", { params: { query } })));

export const scriptsQuery = paged(["scripts"], (query) =>
  body(api.GET("/tools/custom", { params: { query } })),
);

export function memoryQuery(kind: Memory["kind"]) {
  return paged(["memory", kind], (query) =>
    body(api.GET("/memory", { params: { query: { ...query, kind } } })),
  );
}
