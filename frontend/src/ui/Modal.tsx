import { type ReactNode, useLayoutEffect, useRef } from "react";

type Props = { label: string; className: string; onClose: () => void; children: ReactNode };

/** The browser's own dialog: it holds focus and gives it back, and injects no style for the CSP to refuse. */
export function Modal({ label, className, onClose, children }: Props) {
  const ref = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    return () => dialog?.close();
  }, []);
  return (
    <dialog
      ref={ref}
      aria-label={label}
      className={className}
      // React passes a nested dialog's events up, and a file picker has a cancel event too.
      onCancel={(event) => event.target === event.currentTarget && onClose()}
      onPointerDown={(event) => event.target === event.currentTarget && onClose()}
    >
      {children}
    </dialog>
  );
}
