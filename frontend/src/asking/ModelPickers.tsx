import { Picker } from "./Picker";
import { providerName } from "./providerNames";
import type { ModelChoice } from "./useModelChoice";

export function ModelPickers({ choice: { providers, provider, model, choose } }: { choice: ModelChoice }) {
  if (!provider) return null;
  return (
    <>
      <Picker
        label="Provider"
        value={provider.name}
        options={providers.map(({ name, configured, available }) => ({
          value: name,
          label: providerName(name),
          note: !configured ? "not set up" : !available ? "unavailable" : undefined,
        }))}
        onChange={(name) => choose({ provider: name })}
      />
      {model && provider.configured && (
        <Picker
          label="Model"
          value={model}
          options={[...new Set([...provider.models, model])].map((name) => ({ value: name, label: name }))}
          onChange={(name) => choose({ provider: provider.name, model: name })}
        />
      )}
    </>
  );
}
