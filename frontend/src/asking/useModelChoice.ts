import { useQuery } from "@tanstack/react-query";
import { api, body } from "../api/client";
import { useStored } from "../ui/useStored";

const DOWNLOADING_POLL_MS = 1000;
const IDLE_POLL_MS = 10_000;

export function useModelChoice() {
  const { data } = useQuery({
    queryKey: ["providers"],
    queryFn: () => body(api.GET("/providers")),
    refetchInterval: ({ state }) =>
      state.data?.providers.some(({ download }) => download) ? DOWNLOADING_POLL_MS : IDLE_POLL_MS,
  });
  const [stored, choose] = useStored<{ provider?: string; model?: string }>("model", {});

  const providers = data?.providers ?? [];
  const named = (wanted?: string) => providers.find(({ name }) => name === wanted);
  const provider = named(stored.provider) ?? named(data?.default);
  // A remembered model may have been removed from its server since.
  const model = provider?.models.find((name) => name === stored.model);
  return {
    providers,
    provider,
    model: model ?? provider?.default_model ?? null,
    choose,
    // Before the list arrives the remembered choice still holds: a question must not go to another provider.
    request: data ? { provider: provider?.name, model } : stored,
  };
}

export type ModelChoice = ReturnType<typeof useModelChoice>;
