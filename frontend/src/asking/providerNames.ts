const NAMES: Record<string, string> = {
  auto: "Automatic",
  local: "Embedded",
  ollama: "Ollama",
  openai: "OpenAI",
  anthropic: "Anthropic",
  compatible: "Compatible server",
  extractive: "Quotes only",
};

export function providerName(provider: string): string {
  return NAMES[provider] ?? provider;
}
