import { MutationCache, QueryCache, QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { SessionProvider } from "./accounts/SessionProvider";
import { checkSessionAfter, followOtherTabs } from "./accounts/session";
import { isUnreachable } from "./api/errors";
import { Root } from "./shell/Root";
import { ErrorBoundary } from "./ui/ErrorBoundary";
import "./styles/index.css";

const onError = (error: Error) => checkSessionAfter(queries, error);

// The server is usually on this machine, so the browser's idea of being offline says nothing about it.
const queries: QueryClient = new QueryClient({
  queryCache: new QueryCache({ onError }),
  mutationCache: new MutationCache({ onError }),
  defaultOptions: {
    queries: { networkMode: "always", retry: (failures, error) => isUnreachable(error) && failures < 1 },
    mutations: { networkMode: "always" },
  },
});
followOtherTabs(queries);

createRoot(document.getElementById("root") as HTMLElement).render(
  <StrictMode>
    <ErrorBoundary>
      <QueryClientProvider client={queries}>
        <SessionProvider>
          <Root />
        </SessionProvider>
      </QueryClientProvider>
    </ErrorBoundary>
  </StrictMode>,
);
