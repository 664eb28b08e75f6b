import { useMutation } from "@tanstack/react-query";
import { Check, Copy } from "lucide-react";
import { Notice } from "../ui/Notice";

export function Copyable({ name, text }: { name: string; text: string }) {
  const copy = useMutation({ mutationFn: async () => navigator.clipboard.writeText(text), gcTime: 0 });
  return (
    <>
      <div className="copyable">
        <pre>{text}</pre>
        <button type="button" className="button quiet" onClick={() => copy.mutate()} onBlur={copy.reset}>
          {copy.isSuccess ? <Check aria-hidden /> : <Copy aria-hidden />}
          {copy.isSuccess ? "Copied" : "Copy"} <span className="visually-hidden">{name}</span>
        </button>
      </div>
      {/* Browsers keep the clipboard from a page that came over plain http from another machine. */}
      {copy.isError && (
        <Notice tone="error">The browser refused to copy. Select the text and copy it.</Notice>
      )}
    </>
  );
}
