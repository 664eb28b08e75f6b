import type { ToolCall } from "../api/types";
import type { ResultCard } from "./cards";

// Only of these is it known that a card says all that the text does, apart from a note.
const BUNDLED = ["travel", "party"];
const HEADING = /^\*\*[^*]+\*\*$/;

const bare = (paragraph: string) => paragraph.replace(/\[\d+\]|\s/g, "");

/**
 * Blanks the paragraphs that repeat, word for word, what a card or a notice shows.
 * Spaces take their place, so that the claims' offsets still hold.
 */
export function withoutRepeats(answer: string, cards: ResultCard[], calls: ToolCall[]): string {
  const unknown = calls.filter((call) => call.outcome_unknown);
  const shown = [
    ...cards
      .flatMap(({ covers }) => covers)
      .filter(({ server }) => BUNDLED.includes(server))
      .flatMap(({ result }) => result.split("\n\n"))
      .filter((paragraph) => !paragraph.startsWith("Note:")),
  ];
  if (shown.length + unknown.length === 0) return answer;

  const repeats = new Set(shown.map(bare));
  const paragraphs = answer.split("\n\n");
  const kept = paragraphs
    .map(bare)
    .map((words) => !repeats.has(words) && !unknown.some(({ result }) => words.endsWith(bare(result))));
  const emptied = (index: number) => {
    const next = paragraphs.find((_, later) => later > index && kept[later]);
    return kept[index + 1] === false && (next === undefined || HEADING.test(next));
  };
  return paragraphs
    .map((paragraph, index) =>
      kept[index] && !(HEADING.test(paragraph) && emptied(index))
        ? paragraph
        : paragraph.replace(/./gsu, " "),
    )
    .join("\n\n");
}

/** Whether a warning is about a call whose failure the answer or a notice already gives. */
export function repeatsFailure(warning: string, answer: string, calls: ToolCall[]): boolean {
  return calls.some(({ name, result, outcome_unknown }) =>
    outcome_unknown
      ? warning === `${name}: ${result}`
      : warning.startsWith(`${name} failed: `) && bare(answer).includes(bare(result)),
  );
}
