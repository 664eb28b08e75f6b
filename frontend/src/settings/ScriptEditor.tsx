import { useMutation } from "@tanstack/react-query";
import { FileUp } from "lucide-react";
import { useEffect, useId, useRef } from "react";
import TextareaAutosize from "react-textarea-autosize";
import { size } from "../ui/format";
import { Notice } from "../ui/Notice";
import { type Draft, faultyLine, nameFromFile, STARTER } from "./script";

// Far above the server's limit, which it states itself. This only keeps a wrong file from freezing the page.
const LARGEST_FILE = 1024 ** 2;

async function readScript(file: File): Promise<string> {
  if (file.size > LARGEST_FILE)
    throw new Error(`${file.name} is ${size(file.size)}, too large for a script.`);
  try {
    const text = new TextDecoder("utf-8", { fatal: true }).decode(await file.arrayBuffer());
    return text.replace(/\r\n?/g, "\n");
  } catch {
    throw new Error(`${file.name} can't be read as UTF-8 text. Choose a Python file.`);
  }
}

type Props = {
  draft: Draft;
  taken: boolean;
  onChange: (draft: Draft) => void;
  onSave: (draft: Draft) => Promise<void>;
  onClose: () => void;
};

export function ScriptEditor({ draft, taken, onChange, onSave, onClose }: Props) {
  const { name, code, replaces } = draft;
  const id = useId();
  const form = useRef<HTMLFormElement>(null);
  const box = useRef<HTMLTextAreaElement>(null);
  const picker = useRef<HTMLInputElement>(null);
  const save = useMutation({ mutationFn: onSave, onSuccess: onClose });
  const open = useMutation({
    mutationFn: readScript,
    onSuccess: (code, file) => onChange({ ...draft, code, name: name || nameFromFile(file.name) }),
  });
  const fault = save.error && faultyLine(save.error.message, save.variables.code);
  const title = replaces ? `Edit ${replaces}` : "New script";

  useEffect(() => form.current?.querySelector<HTMLElement>("input:read-write, textarea")?.focus(), []);

  function select({ start, text }: { start: number; text: string }) {
    // A browser scrolls to the caret as the field takes the focus, but not to a selection.
    box.current?.setSelectionRange(start, start);
    box.current?.focus();
    box.current?.setSelectionRange(start, start + text.length);
  }

  return (
    <form
      ref={form}
      className="raised-card"
      aria-label={title}
      onSubmit={(event) => {
        event.preventDefault();
        open.reset();
        if (!save.isPending) save.mutate(draft);
      }}
    >
      <h3>{title}</h3>
      {!replaces && (
        <label className="field narrow">
          Name
          <input
            value={name}
            autoComplete="off"
            autoCapitalize="none"
            spellCheck={false}
            required
            onChange={(event) => onChange({ ...draft, name: event.target.value })}
          />
        </label>
      )}
      <div className="field">
        <div className="actions">
          <label htmlFor={id}>Python script</label>
          {code.trim() === "" && (
            <button
              type="button"
              className="button quiet"
              onClick={() => {
                onChange({ ...draft, code: STARTER.code, name: name || STARTER.name });
                box.current?.focus();
              }}
            >
              Start from an example
            </button>
          )}
          <button type="button" className="button quiet" onClick={() => picker.current?.click()}>
            <FileUp aria-hidden /> Choose a file
          </button>
        </div>
        <TextareaAutosize
          ref={box}
          id={id}
          className="code"
          value={code}
          placeholder="Paste an MCP server's script"
          minRows={8}
          maxRows={24}
          wrap="off"
          autoCapitalize="none"
          autoCorrect="off"
          spellCheck={false}
          required
          onChange={(event) => onChange({ ...draft, code: event.target.value })}
        />
        <input
          ref={picker}
          type="file"
          accept=".py"
          hidden
          onChange={({ target }) => {
            if (target.files?.[0]) open.mutate(target.files[0]);
            target.value = "";
          }}
        />
      </div>
      {open.error && <Notice tone="error">{open.error.message}</Notice>}
      {taken && !save.isPending && (
        <Notice tone="warning">You already have a script called {name}. Saving replaces it.</Notice>
      )}
      {save.error && (
        <Notice tone="error" title="The script was not saved">
          <p className="notes">{save.error.message}</p>
          {fault && code === save.variables.code && (
            <>
              <pre>{fault.text}</pre>
              <button type="button" className="link" onClick={() => select(fault)}>
                Go to line {fault.number}
              </button>
            </>
          )}
        </Notice>
      )}
      <div className="actions">
        <button type="submit" className="button primary" aria-disabled={save.isPending}>
          Try and save
        </button>
        <button type="button" className="button" onClick={onClose}>
          Discard
        </button>
        <span role="status" className="hint">
          {save.isPending && "Trying it in the sandbox…"}
        </span>
      </div>
    </form>
  );
}
