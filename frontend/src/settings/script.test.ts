import { expect, test } from "vitest";
import { faultyLine, nameFromFile } from "./script";

test("the faulty line is the one that the server names, if the script has it", () => {
  const code = "def roll():\nreturn 4";
  const error = "IndentationError: expected an indented block after function definition on line 1 (line 2)";
  expect(faultyLine(error, code)).toEqual({ number: 2, text: "return 4", start: 12 });
  expect(faultyLine("It was at line 3.", code)).toBeNull();
  expect(faultyLine("The script has no tools.", code)).toBeNull();
});

test("a file's name becomes one that the server takes", () => {
  expect(["My Dice (2).PY", "骰子.py"].map(nameFromFile)).toEqual(["my_dice_2", ""]);
});
