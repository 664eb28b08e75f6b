import { useQueryClient } from "@tanstack/react-query";
import { Pencil, Trash2 } from "lucide-react";
import { useState } from "react";
import type { ConversationSummary } from "../api/types";
import { conversationHref, openConversation, useConversationId } from "../shell/route";
import { FormDialog } from "../ui/FormDialog";
import { IconButton } from "../ui/IconButton";
import { deleteConversation, renameConversation } from "./queries";

type Props = { conversation: ConversationSummary; onOpen?: () => void };

export function ConversationRow({ conversation: { id, title }, onOpen }: Props) {
  const queries = useQueryClient();
  const current = useConversationId() === id;
  const [dialog, setDialog] = useState<"rename" | "delete" | null>(null);
  const close = () => setDialog(null);

  async function remove() {
    await deleteConversation(queries, id);
    if (current) openConversation(null);
  }

  return (
    <li className="row conversation">
      <a
        className="row-name"
        href={conversationHref(id)}
        title={title}
        aria-current={current ? "page" : undefined}
        onClick={onOpen}
      >
        {title}
      </a>
      <div className="row-actions">
        <IconButton icon={Pencil} label={`Rename ${title}`} onClick={() => setDialog("rename")} />
        <IconButton icon={Trash2} label={`Delete ${title}`} onClick={() => setDialog("delete")} />
      </div>
      {dialog === "rename" && (
        <FormDialog
          title="Rename this conversation"
          action="Rename"
          onSubmit={(form) => renameConversation(queries, id, String(form.get("title")))}
          onClose={close}
        >
          <label className="field">
            Title
            <input
              name="title"
              autoComplete="off"
              defaultValue={title}
              maxLength={200}
              pattern=".*\S.*"
              required
            />
          </label>
        </FormDialog>
      )}
      {dialog === "delete" && (
        <FormDialog title="Delete this conversation?" action="Delete" onSubmit={remove} onClose={close}>
          <p>
            <strong>{title}</strong> is removed for good. Your documents stay.
          </p>
        </FormDialog>
      )}
    </li>
  );
}
