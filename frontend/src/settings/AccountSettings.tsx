import { useQuery, useQueryClient } from "@tanstack/react-query";
import { useRef } from "react";
import { PasswordField } from "../accounts/PasswordField";
import { useSession } from "../accounts/SessionProvider";
import { checkSession } from "../accounts/session";
import { api, body } from "../api/client";
import { size } from "../ui/format";
import { Notice } from "../ui/Notice";
import { ProgressBar } from "../ui/ProgressBar";
import { useSubmit } from "../ui/useSubmit";
import { meQuery } from "./queries";
import { Section } from "./Section";

const NEARLY_FULL = 0.9;

function Storage({ used, quota }: { used: number; quota: number | null }) {
  if (quota === null) return <p>{size(used)} used, with no limit.</p>;
  const fraction = used < quota ? used / quota : 1;
  return (
    <>
      <ProgressBar label={`${size(used)} of ${size(quota)} used`} fraction={fraction} />
      {fraction >= NEARLY_FULL && (
        <Notice tone="warning">
          Delete documents to make room, or ask whoever runs this server for a larger quota.
        </Notice>
      )}
    </>
  );
}

function PasswordForm({ username }: { username: string }) {
  const queries = useQueryClient();
  const form = useRef<HTMLFormElement>(null);
  const change = useSubmit(
    async (fields) => {
      const passwords = {
        current_password: String(fields.get("current")),
        new_password: String(fields.get("new")),
      };
      await body(api.POST("/me/password", { body: passwords }));
      // A request that crossed with this one had the old cookie, and was refused.
      await checkSession(queries);
    },
    () => form.current?.reset(),
  );
  return (
    <form ref={form} method="post" className="narrow" onSubmit={change.onSubmit}>
      {/* Tells a password manager which entry to update. */}
      <input name="username" autoComplete="username" value={username} readOnly hidden />
      <PasswordField label="Current password" name="current" />
      <PasswordField label="New password" name="new" isNew />
      {change.error && <Notice tone="error">{change.error.message}</Notice>}
      <div className="actions">
        <button type="submit" className="button primary" aria-disabled={change.isPending}>
          Change password
        </button>
        <span role="status">{change.isSuccess && "Your password is changed."}</span>
      </div>
    </form>
  );
}

export function AccountSettings() {
  const { username } = useSession();
  const { data: me, error, refetch } = useQuery(meQuery);
  return (
    <>
      <Section title="Your account">
        {username ? (
          <p>
            Signed in as <strong>{username}</strong> {me?.admin && <span className="badge">Admin</span>}
          </p>
        ) : (
          <p>
            This server has no accounts, and answers only on its own machine. To share it, start it with{" "}
            <code>FOOTNOTER_AUTH=accounts</code>.
          </p>
        )}
      </Section>
      <Section title="Storage">
        {me && <Storage used={me.storage.used_bytes} quota={me.storage.quota_bytes} />}
        {error && (
          <Notice tone="error" onRetry={refetch}>
            {error.message}
          </Notice>
        )}
      </Section>
      {username && (
        <Section title="Password">
          <p className="hint">Changing it signs you out everywhere else. Your API keys keep working.</p>
          <PasswordForm username={username} />
        </Section>
      )}
    </>
  );
}
