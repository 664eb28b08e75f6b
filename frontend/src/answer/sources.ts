import type { Citation, Evidence } from "../api/types";

export const DELETED_QUOTE = "This document has been deleted.";

export function sourceName({ document, page, tool, url }: Citation | Evidence): string {
  if (!document) return tool ?? url ?? "Source";
  return page ? `${document}, p. ${page}` : document;
}
