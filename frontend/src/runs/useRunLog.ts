import { useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { isUnreachable, unreachable } from "../api/errors";
import { followRun } from "../api/events";
import type { Result } from "../api/types";
import { settleTurn } from "../conversations/queries";
import { applyEvent, EMPTY_LOG, type RunLog } from "./log";

const RECONNECT_MS = 1500;

/** Follows a run's events, and after a lost connection goes on from the last one seen. */
export function useRunLog({ run_id: runId, status, approvals }: Result, enabled: boolean) {
  const { data, error, refetch } = useQuery<RunLog & { lost?: boolean }>({
    queryKey: ["run", runId],
    queryFn: async ({ client, queryKey, signal }) => {
      let log = client.getQueryData<RunLog>(queryKey) ?? EMPTY_LOG;
      try {
        for await (const event of followRun(runId, log.seq, signal)) {
          log = applyEvent(log, event);
          if (event.type === "run_finished") {
            await settleTurn(client, event.result);
            return { ...log, lost: false };
          }
          client.setQueryData(queryKey, { ...log, lost: false });
        }
        throw unreachable();
      } catch (error) {
        if (!signal.aborted && isUnreachable(error)) client.setQueryData(queryKey, { ...log, lost: true });
        throw error;
      }
    },
    enabled,
    staleTime: ({ state }) => (state.data?.finished || state.data?.awaiting ? Infinity : 0),
    structuralSharing: false,
    retry: (_, error) => isUnreachable(error),
    retryDelay: RECONNECT_MS,
  });

  // The stream ends at a pause. It is taken up again once the approval is settled, here or in another tab.
  const awaiting = data?.awaiting;
  const settled = awaiting && !(status === "needs_approval" && approvals.some(({ id }) => id === awaiting));
  useEffect(() => {
    if (enabled && settled) void refetch({ cancelRefetch: false });
  }, [enabled, settled, refetch]);

  return { log: data ?? EMPTY_LOG, error, refetch, reconnecting: data?.lost === true };
}
