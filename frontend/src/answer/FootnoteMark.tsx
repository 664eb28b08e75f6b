import { Tooltip } from "radix-ui";
import type { Citation } from "../api/types";
import { placeOf, useViewer } from "../viewer/ViewerProvider";
import { DELETED_QUOTE, sourceName } from "./sources";

export function FootnoteMark({ citation }: { citation: Citation }) {
  const viewer = useViewer();
  const place = placeOf(citation);
  return (
    <Tooltip.Provider delayDuration={150}>
      <Tooltip.Root>
        <Tooltip.Trigger
          className="mark"
          aria-label={`Footnote ${citation.n}: ${sourceName(citation)}`}
          aria-disabled={!place}
          onClick={() => place && viewer.open(place)}
        >
          {citation.n}
        </Tooltip.Trigger>
        <Tooltip.Portal>
          <Tooltip.Content className="quote-card" sideOffset={6} collisionPadding={12}>
            {citation.quote ? <q>{citation.quote}</q> : DELETED_QUOTE}
            <cite>{sourceName(citation)}</cite>
          </Tooltip.Content>
        </Tooltip.Portal>
      </Tooltip.Root>
    </Tooltip.Provider>
  );
}
