import type { InfiniteData, UseInfiniteQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Notice } from "../ui/Notice";

type Props<Page> = {
  query: UseInfiniteQueryResult<InfiniteData<Page>>;
  empty: string;
  children: (page: Page) => ReactNode[];
};

export function PagedList<Page>({ query, empty, children: rowsOf }: Props<Page>) {
  const { data, error, isPending, isFetchingNextPage, hasNextPage, fetchNextPage, refetch } = query;
  const rows = data?.pages.flatMap((page) => rowsOf(page)) ?? [];
  return (
    <>
      {rows.length > 0 && <ul className="entries">{rows}</ul>}
      {rows.length === 0 && !error && <p className="empty">{isPending ? "Loading…" : empty}</p>}
      {error && (
        <Notice tone="error" onRetry={refetch}>
          {error.message}
        </Notice>
      )}
      {hasNextPage && (
        <button
          type="button"
          className="button"
          aria-disabled={isFetchingNextPage}
          onClick={() => fetchNextPage({ cancelRefetch: false })}
        >
          Show more
        </button>
      )}
    </>
  );
}
