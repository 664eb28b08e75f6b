import dice from "../../../examples/dice.py?raw";

/** `replaces` is the name of the saved script that is being edited. */
export type Draft = { name: string; code: string; replaces?: string };

export const STARTER: Draft = { name: "dice", code: dice };

const LONGEST_NAME = 32;

/** The server takes names that differ only in case or punctuation for the same. */
export function plainName(name: string): string {
  return (
    name
      .toLowerCase()
      .match(/[a-z0-9]+/g)
      ?.join("_") ?? ""
  );
}

/** "My Dice.py" becomes "my_dice". */
export function nameFromFile(filename: string): string {
  return plainName(filename.replace(/\.py$/i, "")).slice(0, LONGEST_NAME);
}

/** The line of the script that an error names, with where it starts. Python's own words may name another first. */
export function faultyLine(error: string, code: string) {
  const number = Number([...error.matchAll(/(?:\(|at )line (\d+)/g)].at(-1)?.[1]);
  const lines = code.split("\n");
  const text = lines[number - 1];
  if (text === undefined) return null;
  return { number, text, start: lines.slice(0, number - 1).reduce((sum, line) => sum + line.length + 1, 0) };
}
