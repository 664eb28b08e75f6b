import type { ToolServer } from "../api/types";
import { Notice } from "../ui/Notice";

export function ServerStatus({ server: { name, state, detail } }: { server: ToolServer }) {
  if (state === "ready") return null;
  if (state !== "down") return <Notice tone="info">Connecting to the {name} tool server…</Notice>;
  return (
    <Notice tone="warning">
      <span className="notes">{detail}</span>
    </Notice>
  );
}
