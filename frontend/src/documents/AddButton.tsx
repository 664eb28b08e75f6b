import { type ReactNode, useRef } from "react";
import { useLibrary } from "./LibraryProvider";

export function AddButton({ className, children }: { className: string; children: ReactNode }) {
  const { addAll } = useLibrary();
  const picker = useRef<HTMLInputElement>(null);
  return (
    <>
      <button type="button" className={className} onClick={() => picker.current?.click()}>
        {children}
      </button>
      <input
        ref={picker}
        type="file"
        accept=".pdf,application/pdf"
        multiple
        hidden
        onChange={({ target }) => {
          void addAll(target.files ?? []);
          // Otherwise choosing the same file again would not count as a change.
          target.value = "";
        }}
      />
    </>
  );
}
