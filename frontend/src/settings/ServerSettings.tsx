import { useQuery } from "@tanstack/react-query";
import { ServerList } from "../tools/ServerList";
import { isCustom, serversQuery } from "../tools/servers";
import { Notice } from "../ui/Notice";
import { Section } from "./Section";

export function ServerSettings() {
  const { data, error, refetch } = useQuery(serversQuery);
  return (
    <Section title="Tool servers">
      <p className="hint">Whoever runs this server switches these on and gives them their credentials.</p>
      {error && (
        <Notice tone="error" onRetry={refetch}>
          {error.message}
        </Notice>
      )}
      {data && <ServerList servers={data.filter((server) => !isCustom(server))} />}
    </Section>
  );
}
