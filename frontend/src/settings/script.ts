/** `replaces` is the name of the saved script that is being edited. */
export type Draft = { name: string; code: string; replaces?: string };

export const STARTER: Draft = {
  name: "dice",
  code: `import random

from mcp.server.fastmcp import FastMCP

mcp = FastMCP("dice")


@mcp.tool()
def roll_die(sides: int = 6) -> str:
    """Roll a die with the given number of sides."""
    return f"The {sides}-sided die shows {random.randint(1, sides)}."


if __name__ == "__main__":
    mcp.run()
`,
};

/** "My Dice.py" becomes "my_dice". */
export function nameFromFile(filename: string): string {
  const words = filename
    .replace(/\.py$/i, "")
    .toLowerCase()
    .match(/[a-z0-9]+/g);
  return words?.join("_") ?? "";
}

/** The line of the script that an error names, with where it starts. */
export function faultyLine(error: string, code: string) {
  const number = Number(/\bline (\d+)/i.exec(error)?.[1]);
  const lines = code.split("\n");
  const text = lines[number - 1];
  if (text === undefined) return null;
  return { number, text, start: lines.slice(0, number - 1).reduce((sum, line) => sum + line.length + 1, 0) };
}
