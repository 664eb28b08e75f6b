/** Readers for a tool's data, which may have any shape. Each throws on a value that doesn't fit. */

export type Data = Record<string, unknown>;

export function isRecord(value: unknown): value is Data {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function misfit(expected: string): never {
  throw new TypeError(`Expected ${expected}`);
}

export const text = (value: unknown) => (typeof value === "string" ? value : misfit("text"));
export const number = (value: unknown) => (typeof value === "number" ? value : misfit("a number"));
export const record = (value: unknown) => (isRecord(value) ? value : misfit("an object"));

export function list<T>(value: unknown, item: (value: unknown) => T): T[] {
  return Array.isArray(value) ? value.map((each) => item(each)) : misfit("a list");
}

export function money(amount: unknown, { currency }: Data): string {
  const digits = Number.isInteger(amount) ? 0 : undefined;
  const options = { style: "currency", currency: text(currency), maximumFractionDigits: digits } as const;
  return new Intl.NumberFormat("en", options).format(number(amount));
}

const DAY = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeZone: "UTC" });

export function day(value: unknown): string {
  return DAY.format(new Date(`${text(value)}T00:00Z`));
}
