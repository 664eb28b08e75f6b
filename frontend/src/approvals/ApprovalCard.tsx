import { ShieldQuestion } from "lucide-react";
import { type FormEvent, useEffect, useRef, useState } from "react";
import { flushSync } from "react-dom";
import type { Approval, Decision } from "../api/types";
import { Arguments } from "../tools/Arguments";
import { Notice } from "../ui/Notice";
import { useStored } from "../ui/useStored";
import { ArgumentField } from "./ArgumentField";
import { applyEdits, type Edits, fieldsOf, typedIn } from "./fields";

type Props = {
  approval: Approval;
  busy: boolean;
  error?: string;
  onDecide: (decision: Decision | "cancel") => void;
  onEdit: () => void;
};

export function ApprovalCard({ approval, busy, error, onDecide, onEdit }: Props) {
  // Null until Edit is pressed. Stored, so that an edit outlasts a reload or a visit elsewhere.
  const [edits, setEdits] = useStored<Edits | null>(`edits.${approval.id}`, null, "sessionStorage");
  const [tried, setTried] = useState(false);
  const form = useRef<HTMLFormElement>(null);
  const fields = fieldsOf(approval);
  const { values, faults } = applyEdits(approval, edits ?? {});
  const focus = (selector: string) => form.current?.querySelector<HTMLElement>(selector)?.focus();

  // It comes into view but doesn't take the focus, where a key meant for something else could approve it.
  useEffect(() => {
    if (form.current?.closest(".turn:last-child")) form.current.scrollIntoView({ block: "nearest" });
  }, []);

  function approve(event: FormEvent) {
    event.preventDefault();
    flushSync(() => setTried(true));
    if (faults.size > 0) focus("[aria-invalid=true]");
    else onDecide({ decision: "approve", arguments: values });
  }

  function toggleEditing() {
    flushSync(() => setEdits(edits ? null : {}));
    setTried(false);
    onEdit();
    focus("[aria-invalid]");
  }

  return (
    <form ref={form} className="approval" aria-label={`Approval for ${approval.tool}`} onSubmit={approve}>
      <div className="result-head">
        <ShieldQuestion aria-hidden />
        <h3>
          Allow <code>{approval.tool}</code>?
        </h3>
        <span className="badge">{approval.server}</span>
      </div>
      <p className="hint">This call has not been made yet. {approval.description}</p>
      {edits ? (
        fields.map((field) => (
          <ArgumentField
            key={field.name}
            field={field}
            value={typedIn(field, edits)}
            fault={tried ? faults.get(field.name) : undefined}
            onChange={(value) => {
              setEdits({ ...edits, [field.name]: value });
              onEdit();
            }}
          />
        ))
      ) : (
        <Arguments values={approval.arguments} />
      )}
      {error && <Notice tone="error">{error}</Notice>}
      <div className="approval-actions">
        <button type="submit" className="button primary" aria-disabled={busy}>
          {values ? "Approve edited" : "Approve"}
        </button>
        {fields.length > 0 && (
          <button type="button" className="button" onClick={toggleEditing}>
            {edits ? "Discard edit" : "Edit"}
          </button>
        )}
        <button
          type="button"
          className="button"
          aria-disabled={busy}
          onClick={() => onDecide({ decision: "deny" })}
        >
          Deny
        </button>
        <button
          type="button"
          className="button quiet"
          aria-disabled={busy}
          onClick={() => onDecide("cancel")}
        >
          Stop the run
        </button>
      </div>
    </form>
  );
}
