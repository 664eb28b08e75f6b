import { Search } from "lucide-react";

type Props = { label: string; value: string; onChange: (value: string) => void };

export function Filter({ label, value, onChange }: Props) {
  return (
    <label className="filter">
      <Search aria-hidden />
      <input
        type="search"
        aria-label={label}
        placeholder="Filter"
        value={value}
        onChange={(event) => onChange(event.target.value)}
      />
    </label>
  );
}

/** Whether the text holds every word of the filter. */
export function matches(filter: string, text: string): boolean {
  const words = filter.toLowerCase().split(/\s+/);
  return words.every((word) => text.toLowerCase().includes(word));
}
