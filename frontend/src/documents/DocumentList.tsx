import { useQueryClient } from "@tanstack/react-query";
import { useVirtualizer } from "@tanstack/react-virtual";
import { useEffect, useRef, useState } from "react";
import type { Document } from "../api/types";
import { FormDialog } from "../ui/FormDialog";
import { useViewer } from "../viewer/ViewerProvider";
import { DocumentRow } from "./DocumentRow";
import { useLibrary } from "./LibraryProvider";
import { deleteDocument } from "./queries";
import { UploadRow } from "./UploadRow";
import type { Upload } from "./useUploads";

/** Only the rows in view exist, so a thousand documents cost what twenty do. */
export function DocumentList({ uploads, documents }: { uploads: Upload[]; documents: Document[] }) {
  const queries = useQueryClient();
  const viewer = useViewer();
  const { ticked } = useLibrary();
  const [doomed, setDoomed] = useState<Document | null>(null);
  const scroller = useRef<HTMLDivElement>(null);
  const rows = [...uploads, ...documents];
  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    getItemKey: (index) => rows[index]?.id ?? index,
    estimateSize: () => 52,
    overscan: 8,
  });

  // New uploads appear at the top, and must not arrive unseen.
  const newest = uploads.at(-1)?.id ?? 0;
  const seen = useRef(newest);
  useEffect(() => {
    if (newest > seen.current) scroller.current?.scrollTo({ top: 0 });
    seen.current = Math.max(seen.current, newest);
  }, [newest]);

  async function remove({ id }: Document) {
    await deleteDocument(queries, id);
    if (viewer.place?.documentId === id) viewer.close();
  }

  return (
    <div className="document-list" ref={scroller}>
      <ul style={{ height: list.getTotalSize() }}>
        {list.getVirtualItems().map(({ index, key, start }) => {
          const row = rows[index] as Upload | Document;
          return (
            <li
              key={key}
              ref={list.measureElement}
              data-index={index}
              aria-posinset={index + 1}
              aria-setsize={rows.length}
              style={{ top: start }}
            >
              {"file" in row ? (
                <UploadRow upload={row} />
              ) : (
                <DocumentRow document={row} ticked={ticked.includes(row)} onDelete={() => setDoomed(row)} />
              )}
            </li>
          );
        })}
      </ul>
      {doomed && (
        <FormDialog
          title="Delete this document?"
          action="Delete"
          onSubmit={() => remove(doomed)}
          onClose={() => setDoomed(null)}
        >
          <p>
            <strong>{doomed.filename}</strong> is removed for good, and so are its quotations in earlier
            answers.
          </p>
        </FormDialog>
      )}
    </div>
  );
}
