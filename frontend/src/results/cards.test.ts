import { expect, test } from "vitest";
import type { ToolCall } from "../api/types";
import { cardsOf } from "./cards";
import { withoutRepeats } from "./repetition";

const call = (data: unknown, result = "", server = "travel") =>
  ({ name: "t", server, data, result }) as ToolCall;

const CAR = {
  kind: "car_booking",
  currency: "USD",
  car_type: "van",
  city: "Oslo",
  price: 1200,
  confirmation_code: "CR-2",
};
const ITINERARY = {
  kind: "itinerary",
  currency: "USD",
  total: 1290,
  markdown: [
    "- 1 night at \\*Inn\\*, on arrival on 2031-08-10: $90, confirmation HT-1",
    "- A rental car (van) in Oslo for one day: $1,200, confirmation CR-2",
  ].join("\n"),
};

test("an itinerary takes in this run's bookings and lists earlier ones", () => {
  expect(cardsOf([call(CAR), call(ITINERARY)])).toMatchObject([
    {
      total: "$1,290",
      rows: [
        { title: "1 night at *Inn*", detail: "From 10 Aug 2031", code: "HT-1", price: "$90" },
        { title: "Rental car (van)", detail: "One day in Oslo", code: "CR-2", price: "$1,200" },
      ],
    },
  ]);
});

test("data of any other shape has no card", () => {
  const odd = [null, 3, "text", [CAR], { kind: "constructor" }, { kind: "flights", flights: [] }];
  const broken = Object.keys(CAR).flatMap((key) =>
    [null, {}, [], true].map((bad) => ({ ...CAR, [key]: bad })),
  );
  expect(cardsOf([...odd, ...broken, { ...CAR, currency: "gold" }].map((data) => call(data)))).toEqual([]);
});

test("only plain file names are offered, each by the last call that has it", () => {
  const files = (...names: unknown[]) => ({ attachments: names.map((filename) => ({ filename, text: "" })) });
  const cards = cardsOf([call(files("a.csv", "b.csv", "..", "x/y", "\ud800", 7)), call(files("a.csv"))]);
  expect(cards.map(({ files }) => files)).toEqual([["b.csv"], ["a.csv"]]);
});

test("text that a card repeats is blanked in place, but not a note or a third party's words", () => {
  const answer = "**Travel**\n\nBooked a 🚐. [1]\n\n**Party**\n\nNote: it is past. [2]";
  const shown = (server: string) => {
    const calls = [call(CAR, "Booked a 🚐.\n\nNote: it is past.", server)];
    return withoutRepeats(answer, cardsOf(calls), calls);
  };
  expect(shown("travel").trim()).toBe("**Party**\n\nNote: it is past. [2]");
  expect(Array.from(shown("travel"))).toHaveLength(Array.from(answer).length);
  expect(shown("other")).toBe(answer);
});
