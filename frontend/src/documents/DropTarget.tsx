import { useEffect, useEffectEvent, useState } from "react";
import { useLibrary } from "./LibraryProvider";

/** Takes files dropped or pasted anywhere on the page. */
export function DropTarget({ onDrop }: { onDrop: () => void }) {
  const { addAll } = useLibrary();
  // Every element the pointer crosses reports an enter and a leave of its own.
  const [depth, setDepth] = useState(0);

  const handle = useEffectEvent((event: DragEvent) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    if (event.type === "dragenter") setDepth((depth) => depth + 1);
    if (event.type === "dragleave") setDepth((depth) => Math.max(0, depth - 1));
    if (event.type === "drop") {
      setDepth(0);
      void addAll(event.dataTransfer.files);
      onDrop();
    }
  });

  const paste = useEffectEvent((event: ClipboardEvent) => {
    const { files, types } = event.clipboardData ?? new DataTransfer();
    // Words copied from an office program come with a picture of themselves.
    if (files.length === 0 || types.includes("text/plain")) return;
    event.preventDefault();
    void addAll(files);
    onDrop();
  });

  useEffect(() => {
    const listening = new AbortController();
    for (const type of ["dragenter", "dragover", "dragleave", "drop"] as const) {
      addEventListener(type, (event) => handle(event), { signal: listening.signal });
    }
    addEventListener("paste", (event) => paste(event), { signal: listening.signal });
    return () => listening.abort();
  }, []);

  return depth > 0 && <div className="drop-target">Drop to add to your documents</div>;
}
