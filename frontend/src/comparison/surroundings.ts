import { unescaped } from "../answer/toMarkdown";

/**
 * A comparison's text, without what the page shows in other ways: the notes, which are also warnings, and the
 * table's rows. Its heading stays, to mark where the typed table goes.
 */
export function aroundTheTable(answer: string, warnings: string[]): string {
  return answer
    .split("\n\n")
    .filter((paragraph) => !warnings.includes(unescaped(paragraph)))
    .map((paragraph) => (paragraph.startsWith("| ") ? paragraph.split("\n", 2).join("\n") : paragraph))
    .join("\n\n");
}
