import { X } from "lucide-react";
import type { ReactNode } from "react";
import { IconButton } from "./IconButton";
import { Modal } from "./Modal";

type Props = { title: string; onClose: () => void; children: ReactNode };

/** A dialog with nothing to submit, whose content scrolls under its title. */
export function Panel({ title, onClose, children }: Props) {
  return (
    <Modal label={title} className="dialog panel" onClose={onClose}>
      <header>
        <h2>{title}</h2>
        <IconButton icon={X} label="Close" onClick={onClose} />
      </header>
      <div className="panel-body">{children}</div>
    </Modal>
  );
}
