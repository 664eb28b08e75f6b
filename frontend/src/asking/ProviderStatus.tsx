import type { Provider } from "../api/types";
import { Notice } from "../ui/Notice";
import { ProgressBar } from "../ui/ProgressBar";
import { providerName } from "./providerNames";

export function ProviderStatus({ provider }: { provider: Provider }) {
  const { name, download, available, configured, detail } = provider;
  if (download) return <ProgressBar label={download.message} fraction={download.fraction} />;
  if (available) return null;
  return (
    <Notice tone="info" title={`${providerName(name)} is ${configured ? "unavailable" : "not set up"}`}>
      {detail}
    </Notice>
  );
}
