import type { Result } from "../api/types";
import { Notice } from "../ui/Notice";
import { withoutThoroughAdvice } from "./thorough";
import { unescaped } from "./toMarkdown";

/** Says so when a run ended without an answer. */
export function Outcome({ result, latest }: { result: Result; latest: boolean }) {
  const { status, answer, error, coverage } = result;
  const unread = coverage.some(({ pending }) => pending.length > 0);
  switch (status) {
    case "not_found":
      return (
        <Notice tone="info" title={unread ? "Not found so far" : "Not found in your documents"}>
          {withoutThoroughAdvice(unescaped(answer))}{" "}
          {coverage.length > 0 && !unread && "Try other words, or tick the document that should hold it."}
        </Notice>
      );
    case "failed":
      return (
        <Notice tone="error" title="This question could not be answered">
          {error?.detail}
        </Notice>
      );
    case "needs_input":
      return (
        latest && (
          <Notice tone="info" title="Waiting for your reply">
            Answer in the box below, and the request carries on from here.
          </Notice>
        )
      );
    case "cancelled":
      return (
        <Notice tone="info">
          Stopped.{answer && " The text above is unfinished and not fully checked."}
        </Notice>
      );
    default:
      return null;
  }
}
