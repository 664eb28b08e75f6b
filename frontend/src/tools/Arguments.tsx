import { readable } from "../ui/format";

const LONG_VALUE = 120;

/** Such as the body of an email, which needs the whole width. */
function isLong(value: unknown): boolean {
  return typeof value === "string" && (value.length > LONG_VALUE || value.includes("\n"));
}

export function asText(value: unknown): string {
  return typeof value === "string" ? value : JSON.stringify(value);
}

/** In full and as text: a person may be about to approve exactly this. */
export function Arguments({ values }: { values: Record<string, unknown> }) {
  const entries = Object.entries(values);
  if (entries.length === 0) return <p className="hint">No arguments.</p>;
  return (
    <dl className="arguments">
      {entries.map(([name, value]) => (
        <div key={name} className={isLong(value) ? "long" : undefined}>
          <dt>{readable(name)}</dt>
          <dd>{asText(value) || '""'}</dd>
        </div>
      ))}
    </dl>
  );
}
