import { ChevronDown, type LucideIcon } from "lucide-react";

type Option = { value: string; label: string; note?: string };
type Props = {
  label: string;
  icon?: LucideIcon;
  value: string;
  options: Option[];
  onChange: (value: string) => void;
};

/** A native select, laid invisibly over a label so that it is only as wide as its value. */
export function Picker({ label, icon: Icon, value, options, onChange }: Props) {
  return (
    <div className="picker">
      {Icon && <Icon aria-hidden />}
      <span aria-hidden>{options.find((option) => option.value === value)?.label}</span>
      <ChevronDown aria-hidden />
      <select
        aria-label={label}
        title={label}
        value={value}
        onChange={(event) => onChange(event.target.value)}
      >
        {options.map(({ value, label, note }) => (
          <option key={value} value={value}>
            {note ? `${label} (${note})` : label}
          </option>
        ))}
      </select>
    </div>
  );
}
