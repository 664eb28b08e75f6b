import { Download, Search, X } from "lucide-react";
import { lazy, Suspense, useEffect, useRef, useState } from "react";
import { fileUrl } from "../api/upload";
import { ErrorBoundary } from "../ui/ErrorBoundary";
import { IconButton } from "../ui/IconButton";
import { Modal } from "../ui/Modal";
import { DocumentSearch } from "./DocumentSearch";
import { type Place, useViewer } from "./ViewerProvider";

const DocumentViewer = lazy(() => import("./DocumentViewer"));

/** `beside` the answer where there is room, and over it where there isn't. */
export function ViewerPane({ place, beside }: { place: Place; beside: boolean }) {
  const { close } = useViewer();
  const pane = useRef<HTMLElement>(null);
  const [searching, setSearching] = useState(false);
  useEffect(() => {
    // Focus stays in the list of passages found, so that the next can be tried.
    if (place && !pane.current?.contains(document.activeElement?.closest("search") ?? null))
      pane.current?.focus();
  }, [place]);

  const content = (
    <aside
      ref={pane}
      className="viewer"
      aria-label="Document viewer"
      tabIndex={-1}
      onKeyDown={(event) => beside && event.key === "Escape" && close()}
    >
      <header>
        <h2 title={place.filename}>{place.filename}</h2>
        <IconButton
          icon={Search}
          label="Search this document"
          aria-expanded={searching}
          onClick={() => setSearching(!searching)}
        />
        <a
          className="icon-button"
          href={fileUrl(place.documentId)}
          aria-label="Download"
          title="Download"
          download
        >
          <Download aria-hidden />
        </a>
        <IconButton icon={X} label="Close the document" onClick={close} />
      </header>
      <ErrorBoundary key={place.documentId}>
        {searching && <DocumentSearch place={place} />}
        <Suspense fallback={<p className="hint">Opening…</p>}>
          <DocumentViewer place={place} />
        </Suspense>
      </ErrorBoundary>
    </aside>
  );
  if (beside) return content;
  return (
    <Modal label={place.filename} className="sheet" onClose={close}>
      {content}
    </Modal>
  );
}
