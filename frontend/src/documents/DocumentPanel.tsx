import { useQuery } from "@tanstack/react-query";
import { ListChecks, Plus } from "lucide-react";
import { useState } from "react";
import { Filter, matches } from "../ui/Filter";
import { Notice } from "../ui/Notice";
import { AddButton } from "./AddButton";
import { DocumentList } from "./DocumentList";
import { FORMAT_NAMES } from "./formats";
import { useLibrary } from "./LibraryProvider";
import { documentsQuery } from "./queries";

export function DocumentPanel() {
  const { data: documents = [], error, isSuccess } = useQuery(documentsQuery);
  const { uploads, tickAll } = useLibrary();
  const [filter, setFilter] = useState("");

  // The server lists a file while it reads it, and the upload's row already stands for that.
  const arriving = new Set(uploads.map(({ file }) => file.name));
  const shown = documents
    .filter(({ status, filename }) => !(status === "reading" && arriving.has(filename)))
    .filter(({ filename, title }) => matches(filter, `${filename} ${title}`));

  return (
    <section className="documents" aria-labelledby="documents-heading">
      <div className="section-head">
        <h2 id="documents-heading" className="eyebrow">
          Documents{" "}
          {documents.length > 0 && <span className="numeric">{documents.length.toLocaleString("en")}</span>}
        </h2>
        <AddButton className="button quiet">
          <Plus aria-hidden /> Add files
        </AddButton>
      </div>
      {documents.length > 0 && <Filter label="Filter documents" value={filter} onChange={setFilter} />}
      {error && <Notice tone="error">{error.message}</Notice>}
      {isSuccess && documents.length + uploads.length === 0 && (
        <AddButton className="drop-hint">
          <strong>Drop files anywhere, or choose them</strong> {FORMAT_NAMES}
        </AddButton>
      )}
      {filter && shown.length === 0 && <p className="hint">No document matches “{filter}”.</p>}
      {filter && shown.length > 1 && (
        <button type="button" className="button quiet" onClick={() => tickAll(shown.map(({ id }) => id))}>
          <ListChecks aria-hidden /> Tick these {shown.length.toLocaleString("en")}
        </button>
      )}
      <DocumentList uploads={uploads} documents={shown} />
    </section>
  );
}
