import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, body } from "../api/client";
import type { Tool, ToolServer } from "../api/types";
import { settingsHref } from "../shell/route";
import { Filter, matches } from "../ui/Filter";
import { count, readable } from "../ui/format";
import { Panel } from "../ui/Panel";
import { ServerList } from "./ServerList";
import { ServerStatus } from "./ServerStatus";
import { isCustom, isDormant } from "./servers";
import { type ToolChoice, toolIds } from "./useToolChoice";

const POLICIES = { allow: null, ask: "Asks first", deny: "Switched off" };

type Describe = (server: ToolServer, name: string) => Tool | undefined;

function ServerTools({
  server,
  describe,
  choice,
}: {
  server: ToolServer;
  describe: Describe;
  choice: ToolChoice;
}) {
  const ids = toolIds(server);
  const ticked = ids.filter((id) => choice.ticked.includes(id));
  return (
    <fieldset className="tool-server" aria-label={readable(server.name)}>
      <label>
        <input
          type="checkbox"
          aria-label={`All ${server.name} tools`}
          disabled={ids.length === 0}
          checked={ticked.length > 0 && ticked.length === ids.length}
          ref={(box) => {
            if (box) box.indeterminate = ticked.length > 0 && ticked.length < ids.length;
          }}
          onChange={(event) => choice.tick(ids, event.target.checked)}
        />
        <strong>{readable(server.name)}</strong>
        <span className="numeric">{server.wiring}</span>
      </label>
      <ServerStatus server={server} />
      {server.tools.map((name) => {
        const id = `${server.name}.${name}`;
        const tool = describe(server, name);
        return (
          <label key={id} className="tool">
            <input
              type="checkbox"
              checked={ticked.includes(id)}
              onChange={(event) => choice.tick([id], event.target.checked)}
            />
            <span>
              <code>{name}</code>{" "}
              {tool && POLICIES[tool.policy] && <span className="badge">{POLICIES[tool.policy]}</span>}
              <span className="hint clamped">{tool?.description}</span>
            </span>
          </label>
        );
      })}
    </fieldset>
  );
}

// What needs attention, then the person's own, come first, where they are seen without scrolling.
const rank = (server: ToolServer) => (server.state === "down" ? 0 : isCustom(server) ? 1 : 2);

export function ToolsDialog({ choice, onClose }: { choice: ToolChoice; onClose: () => void }) {
  const { data } = useQuery({ queryKey: ["tools"], queryFn: () => body(api.GET("/tools")) });
  const [filter, setFilter] = useState("");
  const describe: Describe = (server, name) =>
    data?.tools.find((tool) => tool.server === server.name && tool.name === name);
  const servers = choice.servers
    .map((server) => ({
      ...server,
      tools: server.tools.filter((name) =>
        matches(filter, `${server.name} ${name} ${describe(server, name)?.description ?? ""}`),
      ),
    }))
    .filter(({ name, tools }) => tools.length > 0 || matches(filter, name))
    .sort((a, b) => rank(a) - rank(b));
  const dormant = servers.filter(isDormant);
  return (
    <Panel title="Tools" onClose={onClose}>
      <p className="hint">
        Your questions may use only the ticked tools.{" "}
        <button type="button" className="link" onClick={() => choice.tick(choice.all, choice.restricted)}>
          {choice.restricted ? "Tick all" : "Untick all"}
        </button>
      </p>
      <Filter label="Filter tools" value={filter} onChange={setFilter} />
      {servers.length === 0 && <p className="hint">No tool matches “{filter}”.</p>}
      {servers
        .filter((server) => !isDormant(server))
        .map((server) => (
          <ServerTools key={server.name} server={server} describe={describe} choice={choice} />
        ))}
      {dormant.length > 0 && (
        <details className="dormant" open={filter !== ""}>
          <summary>{count(dormant.length, "server")} not in use</summary>
          <ServerList servers={dormant} />
        </details>
      )}
      <p className="hint">
        <a href={settingsHref("tools")}>Add your own tools</a> in the settings.
      </p>
    </Panel>
  );
}
