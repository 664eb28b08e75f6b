import { useLayoutEffect } from "react";
import { useStored } from "../ui/useStored";

export type Theme = "system" | "light" | "dark";

export function useTheme() {
  const [theme, setTheme] = useStored<Theme>("theme", "system");
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
  }, [theme]);
  return [theme, setTheme] as const;
}
