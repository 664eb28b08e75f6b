import { Download, X } from "lucide-react";
import { lazy, Suspense, useEffect, useRef } from "react";
import { fileUrl } from "../api/upload";
import { ErrorBoundary } from "../ui/ErrorBoundary";
import { IconButton } from "../ui/IconButton";
import { Modal } from "../ui/Modal";
import { type Place, useViewer } from "./ViewerProvider";

const DocumentViewer = lazy(() => import("./DocumentViewer"));

/** `beside` the answer where there is room, and over it where there isn't. */
export function ViewerPane({ place, beside }: { place: Place; beside: boolean }) {
  const { close } = useViewer();
  const pane = useRef<HTMLElement>(null);
  useEffect(() => {
    if (place) pane.current?.focus();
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
