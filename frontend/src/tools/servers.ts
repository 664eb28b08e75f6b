import { queryOptions } from "@tanstack/react-query";
import { api, body } from "../api/client";
import { signedOut } from "../api/errors";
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

async function readServers(): Promise<ToolServer[]> {
  const health = await body(api.GET("/health"));
  // Anyone may ask for the health, but only those who are signed in get its details.
  if (!("tool_servers" in health)) throw signedOut();
  return health.tool_servers;
}

export const serversQuery = queryOptions({
  queryKey: ["health"],
  queryFn: readServers,
  refetchInterval: ({ state }) => (state.data?.some(unsettled) ? UNSETTLED_POLL_MS : IDLE_POLL_MS),
});
