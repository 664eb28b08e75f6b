import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { requiredContext } from "../ui/context";
import { Notice } from "../ui/Notice";
import { type Session, sessionQuery } from "./session";

const [Context, useSession] = requiredContext<Session>("SessionProvider");

export { useSession };

/** Shows nothing until it is known whose page this is. */
export function SessionProvider({ children }: { children: ReactNode }) {
  const { data, error, refetch } = useQuery(sessionQuery);
  if (data) return <Context value={data}>{children}</Context>;
  return (
    error && (
      <main className="entrance">
        <Notice tone="error" onRetry={refetch}>
          {error.message}
        </Notice>
      </main>
    )
  );
}
