import { ChevronLeft, ChevronRight, ZoomIn, ZoomOut } from "lucide-react";
import type { Unit } from "../documents/formats";
import { readable } from "../ui/format";
import { IconButton } from "../ui/IconButton";

const ZOOM_STEP = 0.5;
const MOST_ZOOM = 3;

type Props = {
  unit: Unit;
  page: number;
  pages: number;
  zoom: number;
  onPage: (page: number) => void;
  onZoom?: (zoom: number) => void;
};

export function PageControls({ unit, page, pages, zoom, onPage, onZoom }: Props) {
  const turnTo = (wanted: number) => onPage(Math.min(Math.max(wanted, 1), pages));
  const zoomTo = (wanted: number) => onZoom?.(Math.min(Math.max(wanted, 1), MOST_ZOOM));
  return (
    <footer>
      <IconButton
        icon={ChevronLeft}
        label={`Previous ${unit}`}
        aria-disabled={page <= 1}
        onClick={() => turnTo(page - 1)}
      />
      <input
        ref={(input) => {
          if (input) input.value = String(page);
        }}
        aria-label={`${readable(unit)} number`}
        inputMode="numeric"
        onKeyDown={({ key, currentTarget }) =>
          key === "Enter" && turnTo(Number.parseInt(currentTarget.value, 10) || page)
        }
      />
      <span className="numeric">of {pages}</span>
      <IconButton
        icon={ChevronRight}
        label={`Next ${unit}`}
        aria-disabled={page >= pages}
        onClick={() => turnTo(page + 1)}
      />
      {onZoom && (
        <>
          <span className="divider" />
          <IconButton
            icon={ZoomOut}
            label="Zoom out"
            aria-disabled={zoom <= 1}
            onClick={() => zoomTo(zoom - ZOOM_STEP)}
          />
          <IconButton
            icon={ZoomIn}
            label="Zoom in"
            aria-disabled={zoom >= MOST_ZOOM}
            onClick={() => zoomTo(zoom + ZOOM_STEP)}
          />
        </>
      )}
    </footer>
  );
}
