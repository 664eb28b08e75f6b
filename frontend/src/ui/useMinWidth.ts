import { useMemo, useSyncExternalStore } from "react";

export function useMinWidth(pixels: number): boolean {
  const [subscribe, matches] = useMemo(() => {
    const media = matchMedia(`(min-width: ${pixels}px)`);
    const subscribe = (changed: () => void) => {
      media.addEventListener("change", changed);
      return () => media.removeEventListener("change", changed);
    };
    return [subscribe, () => media.matches] as const;
  }, [pixels]);
  return useSyncExternalStore(subscribe, matches);
}
