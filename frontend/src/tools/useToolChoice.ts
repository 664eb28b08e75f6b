import { useQuery } from "@tanstack/react-query";
import { api, body } from "../api/client";
import type { ToolServer } from "../api/types";
import { useStored } from "../ui/useStored";

const UNSETTLED_POLL_MS = 3000;
const IDLE_POLL_MS = 15_000;

/** Two servers may have a tool of one name, so a request names both. */
export function toolIds({ name, tools }: ToolServer): string[] {
  return tools.map((tool) => `${name}.${tool}`);
}

export function useToolChoice() {
  const { data } = useQuery({
    queryKey: ["health"],
    queryFn: () => body(api.GET("/health")),
    refetchInterval: ({ state }) =>
      state.data?.tool_servers.some(({ state }) => state !== "ready") ? UNSETTLED_POLL_MS : IDLE_POLL_MS,
  });
  const [storedDomain, chooseDomain] = useStored<string | null>("domain", null);
  // Null is every tool, including those of servers that are added later.
  const [storedTools, storeTools] = useStored<string[] | null>("tools", null);

  const servers = data?.tool_servers ?? [];
  const domain = servers.find(({ name }) => name === storedDomain);
  const all = servers.flatMap(toolIds);
  // A remembered tool may have been removed since, and the server refuses a name it doesn't know.
  const ticked = storedTools ? all.filter((id) => storedTools.includes(id)) : all;
  // A server that never listed its tools is named itself, so that the run can say why it is down.
  const unlisted = domain?.tools.length === 0 && domain.state !== "ready" ? [domain.name] : [];

  function tick(ids: string[], on: boolean) {
    const others = (storedTools ?? all).filter((id) => !ids.includes(id));
    const next = on ? [...others, ...ids] : others;
    storeTools(all.every((id) => next.includes(id)) ? null : next);
  }

  return {
    servers,
    domain,
    chooseDomain,
    all,
    ticked,
    restricted: storedTools !== null,
    tick,
    // Before the list arrives the remembered choice still holds: an unticked tool must not be used.
    request: data
      ? { domain: domain?.name, tools: storedTools && [...ticked, ...unlisted] }
      : { domain: storedDomain, tools: storedTools },
  };
}

export type ToolChoice = ReturnType<typeof useToolChoice>;
