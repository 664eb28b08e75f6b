import { Monitor, Moon, Sun } from "lucide-react";
import { ToggleGroup } from "radix-ui";
import { IconButton } from "../ui/IconButton";
import type { Theme } from "./useTheme";

const THEMES = [
  { value: "system", label: "System theme", icon: Monitor },
  { value: "light", label: "Light theme", icon: Sun },
  { value: "dark", label: "Dark theme", icon: Moon },
];

export function ThemePicker({ theme, onChange }: { theme: Theme; onChange: (theme: Theme) => void }) {
  return (
    <ToggleGroup.Root
      type="single"
      className="themes"
      aria-label="Theme"
      value={theme}
      onValueChange={(value) => value && onChange(value as Theme)}
    >
      {THEMES.map(({ value, label, icon }) => (
        <ToggleGroup.Item key={value} value={value} asChild>
          <IconButton icon={icon} label={label} />
        </ToggleGroup.Item>
      ))}
    </ToggleGroup.Root>
  );
}
