import type { Result, ToolCall } from "../api/types";
import { repeatsFailure } from "../results/repetition";
import { Notice } from "../ui/Notice";
import { withoutThoroughAdvice } from "./thorough";

type Props = { warnings: string[]; answer: string; calls: ToolCall[]; error: Result["error"] };

export function Warnings({ warnings, answer, calls, error }: Props) {
  return (
    <>
      {calls
        .filter((call) => call.outcome_unknown)
        .map(({ id, name, result }) => (
          <Notice key={id} tone="warning" title={`${name} may or may not have gone through`}>
            {result}
          </Notice>
        ))}
      {[...new Set(warnings)]
        .filter((warning) => !(error && warning.endsWith(error.detail)))
        .filter((warning) => !repeatsFailure(warning, answer, calls))
        .map((warning) => (
          <Notice key={warning} tone="warning">
            {withoutThoroughAdvice(warning)}
          </Notice>
        ))}
    </>
  );
}
