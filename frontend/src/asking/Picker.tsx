import { ChevronDown, type LucideIcon } from "lucide-react";

type Option = { value: string; label: string; note?: string; group?: string };
type Props = {
  label: string;
  icon?: LucideIcon;
  value: string;
  options: Option[];
  onChange: (value: string) => void;
};

function optionsIn(group: string | undefined, options: Option[]) {
  return options
    .filter((option) => option.group === group)
    .map(({ value, label, note }) => (
      <option key={value} value={value}>
        {note ? `${label} (${note})` : label}
      </option>
    ));
}

/** A native select, laid invisibly over a label so that it is only as wide as its value. */
export function Picker({ label, icon: Icon, value, options, onChange }: Props) {
  const groups = [...new Set(options.flatMap(({ group }) => group ?? []))];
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
        {optionsIn(undefined, options)}
        {groups.map((group) => (
          <optgroup key={group} label={group}>
            {optionsIn(group, options)}
          </optgroup>
        ))}
      </select>
    </div>
  );
}
