import { queryOptions } from "@tanstack/react-query";
import { api, body } from "../api/client";
import type { ToolServer } from "../api/types";

const UNSETTLED_POLL_MS = 3000;
const IDLE_POLL_MS = 15_000;

/** Unlike one that is down, such a server changes only when somebody sets it up. */
export function isDormant({ state }: ToolServer): boolean {
  return state === "off" || state === "unavailable";
}

export function isCustom({ wiring }: ToolServer): boolean {
  return wiring === "sandbox";
}

const unsettled = (server: ToolServer) => server.state !== "ready" && !isDormant(server);

export const healthQuery = queryOptions({
  queryKey: ["health"],
  queryFn: () => body(api.GET("/health")),
  refetchInterval: ({ state }) =>
    state.data?.tool_servers.some(unsettled) ? UNSETTLED_POLL_MS : IDLE_POLL_MS,
});
