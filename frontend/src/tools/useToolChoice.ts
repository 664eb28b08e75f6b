import { useQuery } from "@tanstack/react-query";
import type { ToolServer } from "../api/types";
import { useStored } from "../ui/useStored";
import { isDormant, serversQuery } from "./servers";

/** Two servers may have a tool of one name, so a request names both. */
export function toolIds({ name, tools }: ToolServer): string[] {
  return tools.map((tool) => `${name}.${tool}`);
}

export function useToolChoice() {
  const { data } = useQuery(serversQuery);
  const [storedDomain, chooseDomain] = useStored<string | null>("domain", null);
  // Null is every tool, including those of servers that are added later.
  const [storedTools, storeTools] = useStored<string[] | null>("tools", null);

  const servers = data ?? [];
  const domain = servers.find(({ name }) => name === storedDomain);
  const all = servers.filter((server) => !isDormant(server)).flatMap(toolIds);
  // A remembered tool may have been removed since, and the server refuses a name it doesn't know.
  const ticked = storedTools ? all.filter((id) => storedTools.includes(id)) : all;
  // A server with no tools to tick is named itself, so that the run can say what is wrong with it.
  const unlisted =
    domain && (isDormant(domain) || (domain.tools.length === 0 && domain.state !== "ready"))
      ? [domain.name]
      : [];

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
