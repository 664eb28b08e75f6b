import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Modal } from "./Modal";
import { Notice } from "./Notice";

type Props = {
  title: string;
  action: string;
  onSubmit: (form: FormData) => unknown;
  onClose: () => void;
  children: ReactNode;
};

/** Closes when `onSubmit` succeeds, and shows the error when it doesn't. */
export function FormDialog({ title, action, onSubmit, onClose, children }: Props) {
  const submit = useMutation({
    mutationFn: async (form: FormData) => onSubmit(form),
    onSuccess: onClose,
    // The form may hold a password.
    gcTime: 0,
  });
  return (
    <Modal label={title} className="dialog" onClose={onClose}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          if (!submit.isPending) submit.mutate(new FormData(event.currentTarget));
        }}
      >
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
