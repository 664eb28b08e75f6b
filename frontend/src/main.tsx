import { QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { isUnreachable } from "./api/errors";
import { LibraryProvider } from "./documents/LibraryProvider";
import { App } from "./shell/App";
import { ErrorBoundary } from "./ui/ErrorBoundary";
import { ViewerProvider } from "./viewer/ViewerProvider";
import "./styles/index.css";

// The server is usually on this machine, so the browser's idea of being offline says nothing about it.
const queries = new QueryClient({
  defaultOptions: {
    queries: { networkMode: "always", retry: (failures, error) => isUnreachable(error) && failures < 1 },
    mutations: { networkMode: "always" },
  },
});

createRoot(document.getElementById("root") as HTMLElement).render(
  <StrictMode>
    <ErrorBoundary>
      <QueryClientProvider client={queries}>
        <LibraryProvider>
          <ViewerProvider>
            <App />
          </ViewerProvider>
        </LibraryProvider>
      </QueryClientProvider>
    </ErrorBoundary>
  </StrictMode>,
);
