import { useInfiniteQuery, useQueryClient } from "@tanstack/react-query";
import { Pencil, Plus } from "lucide-react";
import { useRef, useState } from "react";
import { flushSync } from "react-dom";
import { api, body } from "../api/client";
import { useToolChoice } from "../tools/useToolChoice";
import { count, readable } from "../ui/format";
import { IconButton } from "../ui/IconButton";
import { Notice } from "../ui/Notice";
import { useStored } from "../ui/useStored";
import { PagedList } from "./PagedList";
import { scriptsQuery } from "./queries";
import { RemoveButton } from "./RemoveButton";
import { ScriptEditor } from "./ScriptEditor";
import { Section } from "./Section";
import { type Draft, plainName } from "./script";

export function ScriptSettings() {
  const queries = useQueryClient();
  const scripts = useInfiniteQuery(scriptsQuery);
  const choice = useToolChoice();
  // Stored, so that it outlasts a reload, a visit elsewhere or the end of a session.
  const [draft, setDraft] = useStored<Draft | null>("script", null, "sessionStorage");
  const [news, setNews] = useState("");
  const add = useRef<HTMLButtonElement>(null);
  const sandbox = scripts.data?.pages[0]?.sandbox;
  const names = scripts.data?.pages.flatMap(({ tools }) => tools.map(({ name }) => plainName(name))) ?? [];
  const refresh = () =>
    Promise.all(["scripts", "health", "tools"].map((key) => queries.invalidateQueries({ queryKey: [key] })));

  function edit(next: Draft) {
    setNews("");
    setDraft(next);
  }

  function close() {
    flushSync(() => setDraft(null));
    add.current?.focus();
  }

  async function save({ name, code }: Draft) {
    const { tools } = await body(api.POST("/tools/custom", { body: { name: name.trim(), code } }));
    // Someone who has unticked other tools still means to use the ones that they add.
    choice.tick(
      tools.map((tool) => `${tool.server}.${tool.name}`),
      true,
    );
    await refresh();
    const pinned = choice.domain?.name === tools[0]?.server ? undefined : choice.domain;
    const when = pinned ? `once the domain is no longer ${readable(pinned.name)}` : "now";
    setNews(`Saved ${name}. Your questions can use its ${count(tools.length, "tool")} ${when}.`);
  }

  async function remove(name: string) {
    await body(api.DELETE("/tools/custom/{name}", { params: { path: { name } } }));
    setNews(`Deleted ${name}.`);
    await refresh();
  }

  return (
    <Section title="Your own tools">
      <p className="hint">
        A Python MCP script adds tools that only you can use. Each call runs in a fresh sandbox with no
        network and none of your files. It can import the standard library, <code>mcp</code> and{" "}
        <code>requests</code>.
      </p>
      {sandbox && !sandbox.available && (
        <Notice tone="warning" title="This server has no sandbox, so it runs no scripts">
          {sandbox.detail}
        </Notice>
      )}
      <PagedList query={scripts} empty="You have no scripts.">
        {(page) =>
          page.tools.map(({ tool_id, name, code, tools }) => (
            <li key={tool_id}>
              <div>
                <strong>{name}</strong>
                {tools.map((tool) => (
                  <p key={tool.name} className="hint clamped">
                    <code>{tool.name}</code> {tool.description}
                  </p>
                ))}
              </div>
              <IconButton
                icon={Pencil}
                label={`Edit ${name}`}
                aria-disabled={draft !== null}
                onClick={() => draft || edit({ name, code, replaces: name })}
              />
              <RemoveButton action="Delete" name={name} noun="script" onRemove={() => remove(name)}>
                <strong>{name}</strong> and its tools are removed for good.
              </RemoveButton>
            </li>
          ))
        }
      </PagedList>
      {draft && (
        <ScriptEditor
          draft={draft}
          taken={!draft.replaces && names.includes(plainName(draft.name))}
          onChange={setDraft}
          onSave={save}
          onClose={close}
        />
      )}
      <div className="actions">
        {!draft && sandbox?.available && (
          <button ref={add} type="button" className="button" onClick={() => edit({ name: "", code: "" })}>
            <Plus aria-hidden /> Add a script
          </button>
        )}
        <span role="status">{news}</span>
      </div>
    </Section>
  );
}
