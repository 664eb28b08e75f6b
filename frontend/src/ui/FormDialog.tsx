import type { ReactNode } from "react";
import { Modal } from "./Modal";
import { Notice } from "./Notice";
import { useSubmit } from "./useSubmit";

type Props = {
  title: string;
  action: string;
  onSubmit: (form: FormData) => unknown;
  onClose: () => void;
  children: ReactNode;
};

/** Closes when `onSubmit` succeeds, and shows the error when it doesn't. */
export function FormDialog({ title, action, onSubmit, onClose, children }: Props) {
  const submit = useSubmit(onSubmit, onClose);
  return (
    <Modal label={title} className="dialog" onClose={onClose}>
      <form onSubmit={submit.onSubmit}>
        <h2>{title}</h2>
        {children}
        {submit.error && <Notice tone="error">{submit.error.message}</Notice>}
        <div className="dialog-actions">
          <button type="button" className="button" onClick={onClose}>
            Cancel
          </button>
          <button type="submit" className="button primary" aria-disabled={submit.isPending}>
            {action}
          </button>
        </div>
      </form>
    </Modal>
  );
}
