import { useEffect, useEffectEvent, useState } from "react";
import { useLibrary } from "./LibraryProvider";

/** Takes files dropped anywhere on the page. */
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

  useEffect(() => {
    const listening = new AbortController();
    for (const type of ["dragenter", "dragover", "dragleave", "drop"] as const) {
      addEventListener(type, (event) => handle(event), { signal: listening.signal });
    }
    return () => listening.abort();
  }, []);

  return depth > 0 && <div className="drop-target">Drop to add to your documents</div>;
}
