import { Tooltip } from "radix-ui";
import type { Citation } from "../api/types";
import { Quote } from "./Quote";
import { sourceName } from "./sources";
import { useOpenSource } from "./useOpenSource";

/** `label` is for a mark that stands for several footnotes. */
export function FootnoteMark({
  citation,
  label = String(citation.n),
}: {
  citation: Citation;
  label?: string;
}) {
  const open = useOpenSource()(citation);
  return (
    <Tooltip.Provider delayDuration={150}>
      <Tooltip.Root>
        <Tooltip.Trigger
          className="mark"
          aria-label={`Footnote ${label}: ${sourceName(citation)}`}
          aria-disabled={!open}
          onClick={open}
        >
          {label}
        </Tooltip.Trigger>
        <Tooltip.Portal>
          <Tooltip.Content className="quote-card" sideOffset={6} collisionPadding={12}>
            <Quote citation={citation} />
            <cite>{sourceName(citation)}</cite>
          </Tooltip.Content>
        </Tooltip.Portal>
      </Tooltip.Root>
    </Tooltip.Provider>
  );
}
