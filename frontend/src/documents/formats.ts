import type { Document } from "../api/types";

/** Only narrows the file picker. The server goes by a file's content. */
export const ACCEPTED =
  ".pdf,.docx,.pptx,.xlsx,.csv,.tsv,.html,.htm,.md,.markdown,.txt,.png,.jpg,.jpeg,.webp,.gif,.bmp,.tif,.tiff";

export const FORMAT_NAMES = "PDF, Word, PowerPoint, Excel, CSV, HTML, Markdown, text or images";

export type Unit = "page" | "slide" | "part";

const NAMES: [RegExp, string][] = [
  [/wordprocessingml/, "Word"],
  [/spreadsheetml/, "Excel"],
  [/csv|tab-separated/, "Table"],
  [/html/, "Web page"],
  [/markdown/, "Markdown"],
];

/** What the server's pages are in this format. One with no pages of its own is cut into parts. */
export function unitOf({ media_type }: Pick<Document, "media_type">): Unit {
  if (media_type === "application/pdf" || media_type.startsWith("image/")) return "page";
  return media_type.includes("presentationml") ? "slide" : "part";
}

export function formatName({ media_type }: Document): string {
  return NAMES.find(([pattern]) => pattern.test(media_type))?.[1] ?? "Text";
}
