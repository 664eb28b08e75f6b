import { useInfiniteQuery, useQueryClient } from "@tanstack/react-query";
import { use, useEffect, useRef } from "react";
import { api, body, byId } from "../api/client";
import { moment } from "../ui/format";
import { Notice } from "../ui/Notice";
import { useSubmit } from "../ui/useSubmit";
import { Copyable } from "./Copyable";
import { PagedList } from "./PagedList";
import { keysQuery } from "./queries";
import { RemoveButton } from "./RemoveButton";
import { FocusSection, Section } from "./Section";

function curlExample(key: string): string {
  return [
    `curl ${location.origin}/orchestrate`,
    `-H 'Authorization: Bearer ${key}'`,
    "-H 'Content-Type: application/json'",
    `-d '{"query": "What do my documents say about warranty?"}'`,
  ].join(" \\\n  ");
}

function NewKey({ name, secret, onDone }: { name: string; secret: string; onDone: () => void }) {
  const heading = useRef<HTMLHeadingElement>(null);
  const focusSection = use(FocusSection);
  useEffect(() => heading.current?.focus(), []);
  return (
    <div className="raised-card">
      <h3 ref={heading} tabIndex={-1}>
        Copy the key for “{name}” now
      </h3>
      <p className="hint">It is shown only this once.</p>
      <Copyable name="the key" text={secret} />
      <p className="hint">To ask a question with it:</p>
      <Copyable name="the command" text={curlExample(secret)} />
      <button
        type="button"
        className="button"
        onClick={() => {
          focusSection();
          onDone();
        }}
      >
        Done
      </button>
    </div>
  );
}

export function KeySettings() {
  const queries = useQueryClient();
  const keys = useInfiniteQuery(keysQuery);
  const refresh = () => queries.invalidateQueries({ queryKey: keysQuery.queryKey });
  const create = useSubmit(
    (form) => body(api.POST("/keys", { body: { name: String(form.get("name")).trim() } })),
    () => void refresh(),
  );

  async function revoke(id: string) {
    await body(api.DELETE("/keys/{id}", byId(id)));
    if (create.data?.id === id) create.reset();
    await refresh();
  }

  return (
    <Section title="API keys">
      <p className="hint">A key lets a script act as you, with your documents, until you revoke it.</p>
      {create.data ? (
        <NewKey name={create.data.name} secret={create.data.key} onDone={create.reset} />
      ) : (
        <form className="inline" onSubmit={create.onSubmit}>
          <label className="field">
            Name of a new key
            <input
              name="name"
              placeholder="Nightly report"
              autoComplete="off"
              maxLength={100}
              pattern=".*\S.*"
              required
            />
          </label>
          <button type="submit" className="button primary" aria-disabled={create.isPending}>
            Create key
          </button>
        </form>
      )}
      {create.error && <Notice tone="error">{create.error.message}</Notice>}
      <PagedList query={keys} empty="You have no keys.">
        {(page) =>
          page.keys.map(({ id, name, prefix, created_at, last_used_at }) => (
            <li key={id}>
              <div>
                <strong>{name}</strong> <code>{prefix}…</code>
                <p className="hint">
                  Created {moment(created_at)} ·{" "}
                  {last_used_at ? `Last used ${moment(last_used_at)}` : "Never used"}
                </p>
              </div>
              <RemoveButton action="Revoke" name={name} noun="key" onRemove={() => revoke(id)}>
                Scripts that use <strong>{name}</strong> are refused from now on.
              </RemoveButton>
            </li>
          ))
        }
      </PagedList>
    </Section>
  );
}
