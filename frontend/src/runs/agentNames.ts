import { readable } from "../ui/format";

const NAMES: Record<string, string> = {
  internal_agent: "Your documents",
  external_agent: "General knowledge",
};

export function agentName(agent: string): string {
  return NAMES[agent] ?? readable(agent.replace(/_agent$/, ""));
}
