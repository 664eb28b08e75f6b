import { Trash2 } from "lucide-react";
import { type ReactNode, use, useEffect, useState } from "react";
import { FormDialog } from "../ui/FormDialog";
import { IconButton } from "../ui/IconButton";
import { FocusSection } from "./Section";

type Props = { action: string; name: string; noun: string; onRemove: () => unknown; children: ReactNode };

/** Asks first, with `children` saying what will be lost. */
export function RemoveButton({ action, name, noun, onRemove, children }: Props) {
  const [asking, setAsking] = useState(false);
  const focusSection = use(FocusSection);
  // The row may go while its dialog is open, and the dialog then has no button to give the focus back to.
  useEffect(() => {
    if (asking) return () => void (document.activeElement === document.body && focusSection());
  }, [asking, focusSection]);
  return (
    <>
      <IconButton icon={Trash2} label={`${action} ${name}`} onClick={() => setAsking(true)} />
      {asking && (
        <FormDialog
          title={`${action} this ${noun}?`}
          action={action}
          onSubmit={onRemove}
          onClose={() => setAsking(false)}
        >
          <p>{children}</p>
        </FormDialog>
      )}
    </>
  );
}
