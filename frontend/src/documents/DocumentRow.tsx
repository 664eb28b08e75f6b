import { Eye, Trash2 } from "lucide-react";
import { useId } from "react";
import type { Document } from "../api/types";
import { count } from "../ui/format";
import { IconButton } from "../ui/IconButton";
import { useViewer } from "../viewer/ViewerProvider";
import { useLibrary } from "./LibraryProvider";

const STATES = {
  reading: "Reading…",
  searchable: "Searchable, still indexing",
  ready: "Ready",
  failed: "Failed",
};

type Props = { document: Document; ticked: boolean; onDelete: () => void };

export function DocumentRow({ document, ticked, onDelete }: Props) {
  const { id, filename, pages, status, warnings, error } = document;
  const { tick } = useLibrary();
  const viewer = useViewer();
  const checkbox = useId();
  return (
    <div className="row document">
      <input
        id={checkbox}
        type="checkbox"
        checked={ticked}
        disabled={status === "failed"}
        onChange={(event) => tick(id, event.target.checked)}
      />
      <label htmlFor={checkbox} className="row-name" title={filename}>
        {filename}
      </label>
      <div className="row-actions">
        {status !== "failed" && (
          <IconButton
            icon={Eye}
            label={`Preview ${filename}`}
            onClick={() => viewer.open({ documentId: id, filename, page: 1 })}
          />
        )}
        <IconButton icon={Trash2} label={`Delete ${filename}`} onClick={onDelete} />
      </div>
      <div className="row-detail">
        {pages > 0 && `${count(pages, "page")} · `}
        {STATES[status]}
        {error && <p className="error-text">{error.detail}</p>}
        {warnings.map((warning) => (
          <p key={warning} className="warning-text">
            {warning}
          </p>
        ))}
      </div>
    </div>
  );
}
