import type { Approval } from "../api/types";
import { type Data, isRecord } from "../results/reading";

export type Field = {
  name: string;
  hint: string;
  required: boolean;
  kind: "text" | "number" | "integer" | "json";
  /** For a parameter with few values: each as it would be typed. */
  choices?: string[];
  proposed: string;
};

/** What has been typed, by parameter. A parameter that isn't here keeps its proposed value. */
export type Edits = Record<string, string>;

/** A parameter's schema without its "or null" branch. A third party's schema may have any shape. */
function plain(schema: unknown): Data {
  if (!isRecord(schema)) return {};
  const branches = Array.isArray(schema.anyOf) ? schema.anyOf.filter(isRecord) : [];
  const [only, ...more] = branches.filter(({ type }) => type !== "null");
  return more.length === 0 ? { ...schema, ...only } : schema;
}

export function fieldsOf({ parameters, arguments: values }: Approval): Field[] {
  const schemas = new Map(Object.entries(isRecord(parameters.properties) ? parameters.properties : {}));
  const proposals = new Map(Object.entries(values));
  return [...new Set([...schemas.keys(), ...proposals.keys()])].map((name) => {
    const schema = plain(schemas.get(name));
    const value = proposals.get(name);
    const type = schema.type ?? typeof value;
    const kind = type === "string" ? "text" : type === "number" || type === "integer" ? type : "json";
    const typed = (item: unknown) =>
      item == null ? "" : kind === "text" ? String(item) : JSON.stringify(item);
    const choices = Array.isArray(schema.enum) ? schema.enum : type === "boolean" ? [true, false] : undefined;
    return {
      name,
      hint: typeof schema.description === "string" ? schema.description : "",
      required: Array.isArray(parameters.required) && parameters.required.includes(name),
      kind,
      choices: choices?.map(typed),
      proposed: typed(value),
    };
  });
}

export function typedIn({ name, proposed }: Field, edits: Edits): string {
  return Object.hasOwn(edits, name) ? (edits[name] as string) : proposed;
}

function read({ kind, required }: Field, typed: string): { value?: unknown; fault?: string } {
  if (typed.trim() === "") return required ? { fault: "This needs a value." } : {};
  if (kind === "text") return { value: typed };
  if (kind === "json") {
    try {
      return { value: JSON.parse(typed) };
    } catch {
      return { fault: 'Write this as JSON, such as ["one", "two"].' };
    }
  }
  const value = Number(typed);
  if (kind === "integer") return Number.isSafeInteger(value) ? { value } : { fault: "Enter a whole number." };
  return Number.isFinite(value) ? { value } : { fault: "Enter a number." };
}

/** `values` is null if nothing changed. Only types are checked here: the server applies the whole schema. */
export function applyEdits(approval: Approval, edits: Edits) {
  const values = new Map(Object.entries(approval.arguments));
  const faults = new Map<string, string>();
  const changed = fieldsOf(approval).filter((field) => typedIn(field, edits) !== field.proposed);
  for (const field of changed) {
    const { value, fault } = read(field, typedIn(field, edits));
    if (fault) faults.set(field.name, fault);
    else if (value === undefined) values.delete(field.name);
    else values.set(field.name, value);
  }
  return { values: changed.length > 0 ? Object.fromEntries(values) : null, faults };
}
