import { type ComponentProps, useRef } from "react";
import { ACCEPTED } from "./formats";
import { useLibrary } from "./LibraryProvider";

type Props = ComponentProps<"button"> & { onAdded?: () => void };

export function AddButton({ onAdded, ...button }: Props) {
  const { addAll } = useLibrary();
  const picker = useRef<HTMLInputElement>(null);
  return (
    <>
      <button type="button" onClick={() => picker.current?.click()} {...button} />
      <input
        ref={picker}
        type="file"
        accept={ACCEPTED}
        multiple
        hidden
        onChange={({ target }) => {
          void addAll(target.files ?? []);
          onAdded?.();
          // Otherwise choosing the same file again would not count as a change.
          target.value = "";
        }}
      />
    </>
  );
}
