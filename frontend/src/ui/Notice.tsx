import { CircleAlert, Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";

const ICONS = { info: Info, warning: TriangleAlert, error: CircleAlert };

type Props = { tone: keyof typeof ICONS; title?: string; onRetry?: () => void; children: ReactNode };

export function Notice({ tone, title, onRetry, children }: Props) {
  const Icon = ICONS[tone];
  return (
    <div className={`notice ${tone}`} role={tone === "error" ? "alert" : undefined}>
      <Icon aria-hidden />
      <div className="notice-text">
        {title && <strong>{title}</strong>}
        {children}
      </div>
      {onRetry && (
        <button type="button" className="link" onClick={() => onRetry()}>
          Try again
        </button>
      )}
    </div>
  );
}
