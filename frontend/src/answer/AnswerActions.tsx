import { useMutation } from "@tanstack/react-query";
import { Check, Copy, Download, RotateCcw } from "lucide-react";
import type { Turn } from "../api/types";
import { providerName } from "../asking/providerNames";
import { Notice } from "../ui/Notice";
import { toMarkdown } from "./toMarkdown";

function download(name: string, markdown: string): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([markdown], { type: "text/markdown" }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

export function AnswerActions({ turn: { query, result }, onRetry }: { turn: Turn; onRetry?: () => void }) {
  const markdown = () => toMarkdown(query, result.answer, result.citations);
  const copy = useMutation({ mutationFn: async () => navigator.clipboard.writeText(markdown()) });
  const stem =
    query
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu)
      ?.join("-")
      .slice(0, 60) ?? "answer";
  return (
    <>
      <div className="answer-actions">
        {result.answer && (
          <>
            <button type="button" className="button quiet" onClick={() => copy.mutate()} onBlur={copy.reset}>
              {copy.isSuccess ? <Check aria-hidden /> : <Copy aria-hidden />}
              {copy.isSuccess ? "Copied" : "Copy"}
            </button>
            <button type="button" className="button quiet" onClick={() => download(`${stem}.md`, markdown())}>
              <Download aria-hidden /> Export
            </button>
          </>
        )}
        <button type="button" className="button quiet" aria-disabled={!onRetry} onClick={onRetry}>
          <RotateCcw aria-hidden /> Retry
        </button>
        <span className="byline">
          {[providerName(result.provider), result.model].filter(Boolean).join(" · ")}
        </span>
      </div>
      {copy.isError && <Notice tone="error">The browser refused to copy. Use Export instead.</Notice>}
    </>
  );
}
