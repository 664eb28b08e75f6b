import { Picker } from "./Picker";
import { providerName } from "./providerNames";
import type { ModelChoice } from "./useModelChoice";

const withoutPublisher = (model: string) => model.slice(model.lastIndexOf("/") + 1);

export function ModelPickers({ choice, onChange }: { choice: ModelChoice; onChange: () => void }) {
  const { providers, provider, model } = choice;
  const choose: ModelChoice["choose"] = (chosen) => {
    choice.choose(chosen);
    onChange();
  };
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
          options={[...new Set([...provider.models, model])].map((name) => ({
            value: name,
            label: provider.name === "local" || provider.name === "auto" ? withoutPublisher(name) : name,
          }))}
          onChange={(name) => choose({ provider: provider.name, model: name })}
        />
      )}
    </>
  );
}
