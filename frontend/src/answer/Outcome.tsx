import type { Result } from "../api/types";
import { Notice } from "../ui/Notice";

/** Says so when a run ended without an answer. */
export function Outcome({ result: { status, answer, error }, latest }: { result: Result; latest: boolean }) {
  switch (status) {
    case "not_found":
      return (
        <Notice tone="info" title="Not found in your documents">
          {answer} Try other words, or tick the document that should hold it.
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
