import { Eye, Trash2 } from "lucide-react";
import { useId } from "react";
import type { Document } from "../api/types";
import { count } from "../ui/format";
import { IconButton } from "../ui/IconButton";
import { ProgressBar } from "../ui/ProgressBar";
import { useViewer } from "../viewer/ViewerProvider";
import { formatName, unitOf } from "./formats";
import { useLibrary } from "./LibraryProvider";

const STATES = {
  reading: "Reading…",
  searchable: "Searchable, still indexing",
  ready: "Ready",
  failed: "Failed",
};

function stateOf(document: Document): string {
  const { pages, status, pending_pages: pending } = document;
  if (status === "searchable" && pending.length > 0)
    return `Reading scans, ${pending.length.toLocaleString("en")} of ${count(pages, "page")} to go`;
  if (pages === 0) return STATES[status];
  const unit = unitOf(document);
  return `${unit === "part" ? formatName(document) : count(pages, unit)} · ${STATES[status]}`;
}

type Props = { document: Document; ticked: boolean; onDelete: () => void };

export function DocumentRow({ document, ticked, onDelete }: Props) {
  const { id, filename, status, progress, warnings, error } = document;
  const working = status === "reading" || status === "searchable";
  const state = stateOf(document);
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
        {working && progress !== null ? <ProgressBar label={state} fraction={progress} /> : state}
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
