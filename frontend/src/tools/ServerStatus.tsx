import type { ToolServer } from "../api/types";
import { readable } from "../ui/format";
import { Notice } from "../ui/Notice";

export function ServerStatus({ server: { name, state, detail } }: { server: ToolServer }) {
  if (state === "ready") return null;
  if (state === "connecting") return <Notice tone="info">Connecting to the {name} tool server…</Notice>;
  return (
    <Notice tone="warning" title={state === "down" ? undefined : `${readable(name)} is ${state}`}>
      <span className="notes">{detail}</span>
    </Notice>
  );
}
