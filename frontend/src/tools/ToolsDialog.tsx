import { useQuery } from "@tanstack/react-query";
import { api, body } from "../api/client";
import type { ToolServer } from "../api/types";
import { readable } from "../ui/format";
import { Panel } from "../ui/Panel";
import { ServerStatus } from "./ServerStatus";
import { type ToolChoice, toolIds } from "./useToolChoice";

const POLICIES = { allow: null, ask: "Asks first", deny: "Switched off" };

function ServerTools({ server, choice }: { server: ToolServer; choice: ToolChoice }) {
  const { data } = useQuery({ queryKey: ["tools"], queryFn: () => body(api.GET("/tools")) });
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
        const tool = data?.tools.find((tool) => tool.server === server.name && tool.name === name);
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

export function ToolsDialog({ choice, onClose }: { choice: ToolChoice; onClose: () => void }) {
  // A server that needs attention comes first, where it is seen without scrolling.
  const servers = choice.servers.toSorted((a, b) => Number(b.state === "down") - Number(a.state === "down"));
  return (
    <Panel title="Tools" onClose={onClose}>
      <p className="hint">
        Your questions may use only the ticked tools.{" "}
        <button type="button" className="link" onClick={() => choice.tick(choice.all, choice.restricted)}>
          {choice.restricted ? "Tick all" : "Untick all"}
        </button>
      </p>
      {servers.map((server) => (
        <ServerTools key={server.name} server={server} choice={choice} />
      ))}
    </Panel>
  );
}
