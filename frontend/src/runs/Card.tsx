import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";

type Props = { icon: LucideIcon; title: string; aside: string; busy?: boolean; children: ReactNode };

export function Card({ icon: Icon, title, aside, busy, children }: Props) {
  return (
    <li className="card">
      <Icon aria-hidden className={busy ? "spinning" : undefined} />
      <div className="card-head">
        <h3>{title}</h3>
        <span className="numeric">{aside}</span>
      </div>
      <div className="card-body">{children}</div>
    </li>
  );
}
