import { expect, test } from "vitest";
import type { Approval } from "../api/types";
import { applyEdits, fieldsOf } from "./fields";

const APPROVAL: Approval = {
  id: "a",
  tool: "t",
  server: "s",
  description: "",
  arguments: { name: "7", guests: ["Bob"], note: "", extra: 1 },
  parameters: {
    required: ["name"],
    properties: {
      name: { type: "string" },
      guests: { type: "array" },
      note: { type: "string" },
      nights: { anyOf: [{ type: "integer" }, { type: "null" }] },
      urgent: { type: "boolean" },
      constructor: true,
    },
  },
};

test("edits take their parameter's type, and the rest stays as proposed", () => {
  expect(applyEdits(APPROVAL, { name: "7" }).values).toBeNull();
  expect(applyEdits(APPROVAL, { name: "8", nights: "2", urgent: "false", extra: "" }).values).toEqual({
    name: "8",
    guests: ["Bob"],
    note: "",
    nights: 2,
    urgent: false,
  });
});

test("a blank required value, a fraction and bad JSON are faults", () => {
  const { faults } = applyEdits(APPROVAL, { name: " ", guests: "Bob", nights: "1.5" });
  expect([...faults.keys()]).toEqual(["name", "guests", "nights"]);
});

test("a broken schema still gives a field for each argument", () => {
  const fields = fieldsOf({ ...APPROVAL, parameters: { properties: 3, required: "name" } });
  expect(fields.map(({ kind }) => kind)).toEqual(["text", "json", "text", "number"]);
});
