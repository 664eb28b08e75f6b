import { readable } from "../ui/format";
import { Notice } from "../ui/Notice";
import { ServerStatus } from "./ServerStatus";
import { type ToolChoice, toolIds } from "./useToolChoice";

/** Says why the chosen domain can't take a question. */
export function DomainStatus({ choice: { domain, ticked } }: { choice: ToolChoice }) {
  if (!domain) return null;
  if (domain.state !== "ready") return <ServerStatus server={domain} />;
  if (toolIds(domain).some((id) => ticked.includes(id))) return null;
  return (
    <Notice tone="info" title={`${readable(domain.name)} has no tool ticked`}>
      Tick one of its tools, or choose another domain.
    </Notice>
  );
}
