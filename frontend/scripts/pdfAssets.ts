import { readdirSync, readFileSync } from "node:fs";
import type { Plugin } from "vite";

const FOLDERS = ["cmaps", "iccs", "standard_fonts", "wasm"];
// The viewer never runs a PDF's scripts, and every supported browser has WebAssembly.
const UNUSED = /quickjs|nowasm/i;

/** pdf.js fetches these by name when a file needs them: CJK encodings, standard fonts, scan decoders. */
export function pdfAssets(): Plugin {
  return {
    name: "pdf-assets",
    generateBundle() {
      for (const folder of FOLDERS) {
        const path = new URL(`../node_modules/pdfjs-dist/${folder}/`, import.meta.url);
        for (const name of readdirSync(path).filter((name) => !UNUSED.test(name))) {
          const source = readFileSync(new URL(name, path));
          this.emitFile({ type: "asset", fileName: `pdfjs/${folder}/${name}`, source });
        }
      }
    },
  };
}
