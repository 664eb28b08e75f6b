import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";
import { pdfAssets } from "./scripts/pdfAssets.ts";

const SERVER = "http://127.0.0.1:8000";

export default defineConfig({
  base: "/static/",
  plugins: [react(), pdfAssets()],
  build: {
    outDir: "../backend/footnoter/server/static",
    emptyOutDir: true,
    // The Content-Security-Policy does not let the page fetch data: URLs.
    assetsInlineLimit: 0,
    // The PDF viewer and the API page are large, and load on demand.
    chunkSizeWarningLimit: 2000,
    license: { fileName: "licenses.txt" },
    rolldownOptions: { input: ["index.html", "docs.html"] },
  },
  server: {
    fs: { allow: [".", "../examples"] },
    proxy: {
      "^/(api|orchestrate|runs|conversations|providers|health|tools|auth|register|login|logout|me|memory|keys|openapi.json|static/pdfjs)":
        {
          target: SERVER,
        },
    },
  },
});
