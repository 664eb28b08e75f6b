import { type PDFDocumentProxy, TextLayer } from "pdfjs-dist/legacy/build/pdf.mjs";

// Safari leaves a larger canvas blank.
const MOST_PIXELS = 2 ** 24;

/** The page at that width, off screen: its picture, and its text for selecting and for screen readers. */
export async function drawPage(pdf: PDFDocumentProxy, number: number, width: number, signal: AbortSignal) {
  const page = await pdf.getPage(number);
  signal.throwIfAborted();
  const viewport = page.getViewport({ scale: width / page.getViewport({ scale: 1 }).width });
  const density = Math.min(Math.max(devicePixelRatio, 2), Math.sqrt(MOST_PIXELS / (width * viewport.height)));

  const canvas = document.createElement("canvas");
  canvas.width = Math.floor(width * density);
  canvas.height = Math.floor(viewport.height * density);
  const drawing = page.render({ canvas, viewport, transform: [density, 0, 0, density, 0, 0] });
  signal.addEventListener("abort", () => drawing.cancel());

  const text = document.createElement("div");
  text.className = "text-layer";
  text.style.setProperty("--total-scale-factor", String(viewport.scale * viewport.userUnit));
  const layer = new TextLayer({ container: text, viewport, textContentSource: page.streamTextContent() });
  await Promise.all([drawing.promise, layer.render()]);
  signal.throwIfAborted();
  return [canvas, text];
}
