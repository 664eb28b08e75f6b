import { useMutation } from "@tanstack/react-query";
import { ArrowRight } from "lucide-react";
import { useLibrary } from "../documents/LibraryProvider";
import { Notice } from "../ui/Notice";
import { EXAMPLE_COUNT, EXAMPLE_QUESTIONS, exampleFiles, exampleTasks } from "./examples";
import type { Ask } from "./useAsk";

export function Welcome({ busy, onAsk }: { busy: boolean; onAsk: Ask["mutate"] }) {
  const { addAll } = useLibrary();
  const examples = useMutation({
    mutationFn: async () => {
      const error = (await addAll(await exampleFiles())).find(Boolean);
      if (error) throw error;
    },
  });
  const waiting = busy || examples.isPending;

  return (
    <div className="welcome">
      <h1>
        Ask your documents.
        <br />
        <em>See where it says so.</em>
        <sup aria-hidden>1</sup>
      </h1>
      <p className="welcome-note">
        <sup aria-hidden>1</sup> Each footnote opens the words it came from. What your documents don’t bear
        out is marked.
      </p>
      <h2 className="eyebrow">Try an example</h2>
      <ul className="examples">
        {EXAMPLE_QUESTIONS.map((question, index) => (
          <li key={question}>
            <button
              type="button"
              aria-disabled={waiting}
              onClick={() =>
                waiting ||
                examples.mutate(undefined, {
                  onSuccess: () => onAsk({ query: question, domain: null, selected_documents: null }),
                })
              }
            >
              <span>
                {question}
                {index === 0 && <small>A table of verdicts, quoting both documents</small>}
              </span>
              <ArrowRight aria-hidden />
            </button>
          </li>
        ))}
      </ul>
      <p className="hint" role="status">
        {examples.isPending && "Adding the example documents…"}
        {examples.isSuccess && "The examples are among your documents."}
        {(examples.isIdle || examples.isError) && (
          <>
            Each question first adds {EXAMPLE_COUNT} short, fictional PDFs to your documents.{" "}
            <button type="button" className="link" onClick={() => examples.mutate()}>
              Just add them
            </button>
          </>
        )}
      </p>
      {examples.error && <Notice tone="error">{examples.error.message}</Notice>}
      <h2 className="eyebrow">Or have it act, with simulated bookings</h2>
      <ul className="examples">
        {exampleTasks().map((task) => (
          <li key={task.domain}>
            <button type="button" aria-disabled={waiting} onClick={() => waiting || onAsk(task)}>
              {task.query} <ArrowRight aria-hidden />
            </button>
          </li>
        ))}
      </ul>
    </div>
  );
}
