import { readable } from "../ui/format";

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
        <div key={name}>
          <dt>{readable(name)}</dt>
          <dd>{asText(value) || '""'}</dd>
        </div>
      ))}
    </dl>
  );
}
