import { expect, test } from "vitest";
import { webAddress } from "./webAddress";

test("only http and https addresses are links", () => {
  const others = ["javascript:void(0)", "data:text/html,x", "//example.com", "/keys", "https://", null];
  expect(others.map(webAddress)).toEqual(others.map(() => null));
});

test("an address shows its real host, and can't end its brackets in an export", () => {
  expect(webAddress("HTTPS://bank.example@example.com/a b>")).toBe("https://example.com/a%20b%3E");
});
