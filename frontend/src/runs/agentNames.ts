const NAMES: Record<string, string> = {
  internal_agent: "Your documents",
  external_agent: "General knowledge",
};

export function agentName(agent: string): string {
  const words = agent.replace(/_agent$/, "").replaceAll("_", " ");
  return NAMES[agent] ?? words.charAt(0).toUpperCase() + words.slice(1);
}
