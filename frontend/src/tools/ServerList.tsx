import type { ToolServer } from "../api/types";
import { readable } from "../ui/format";

/** Each server with its state, and its tools or why they can't be used. */
export function ServerList({ servers }: { servers: ToolServer[] }) {
  return (
    <ul className="entries">
      {servers.map(({ name, state, detail, tools }) => (
        <li key={name}>
          <div>
            <strong>{readable(name)}</strong>
            <p className="hint notes">{state === "ready" ? <code>{tools.join(", ")}</code> : detail}</p>
          </div>
          <span className="badge" data-state={state}>
            {readable(state)}
          </span>
        </li>
      ))}
    </ul>
  );
}
