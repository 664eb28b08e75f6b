import { Compass, TriangleAlert, Wrench } from "lucide-react";
import { useState } from "react";
import type { ToolServer } from "../api/types";
import { Picker } from "../asking/Picker";
import { count, readable } from "../ui/format";
import { isCustom, isDormant } from "./servers";
import { ToolsDialog } from "./ToolsDialog";
import type { ToolChoice } from "./useToolChoice";

function domainOptions(group: string, servers: ToolServer[]) {
  return servers.map(({ name, state }) => ({
    value: name,
    label: readable(name),
    note: state === "ready" ? undefined : state,
    group,
  }));
}

export function ToolPickers({ choice, onChange }: { choice: ToolChoice; onChange: () => void }) {
  const { servers, domain, ticked, restricted } = choice;
  const [open, setOpen] = useState(false);
  if (servers.length === 0) return null;
  const summary = !restricted ? "All tools" : ticked.length > 0 ? count(ticked.length, "tool") : "No tools";
  const down = servers.filter(({ state }) => state === "down").length;
  const label = down > 0 ? `${summary}, ${count(down, "server")} down` : summary;
  const live = servers.filter((server) => !isDormant(server));
  return (
    <>
      <Picker
        label="Domain"
        icon={Compass}
        value={domain?.name ?? ""}
        options={[
          { value: "", label: "Automatic" },
          ...domainOptions("Your own tools", live.filter(isCustom)),
          ...domainOptions(
            "Tool servers",
            live.filter((server) => !isCustom(server)),
          ),
          ...domainOptions("Not in use", servers.filter(isDormant)),
        ]}
        onChange={(name) => {
          choice.chooseDomain(name || null);
          onChange();
        }}
      />
      <button
        type="button"
        className="picker"
        aria-haspopup="dialog"
        aria-label={`Choose tools: ${label}`}
        title={label}
        onClick={() => {
          setOpen(true);
          onChange();
        }}
      >
        {down > 0 ? <TriangleAlert aria-hidden className="warning-text" /> : <Wrench aria-hidden />}
        <span>{summary}</span>
      </button>
      {open && <ToolsDialog choice={choice} onClose={() => setOpen(false)} />}
    </>
  );
}
