import { X } from "lucide-react";
import { useLibrary } from "../documents/LibraryProvider";
import { count } from "../ui/format";

export function TickedChip() {
  const { ticked, untickAll } = useLibrary();
  if (ticked.length === 0) return null;
  const label = ticked.length === 1 ? ticked[0]?.filename : count(ticked.length, "document");
  return (
    <button type="button" className="chip" aria-label={`Untick ${label}`} title="Untick" onClick={untickAll}>
      <span>{label}</span>
      <X aria-hidden />
    </button>
  );
}
