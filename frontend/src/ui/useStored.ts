import { useEffect, useState } from "react";

type Scope = "localStorage" | "sessionStorage";

/** State that survives a reload. Where the browser refuses storage, it is ordinary state. */
export function useStored<T>(name: string, initial: T, scope: Scope = "localStorage") {
  const key = `footnoter.${name}`;
  const [value, setValue] = useState<T>(() => {
    try {
      return JSON.parse(window[scope].getItem(key) ?? "null") ?? initial;
    } catch {
      return initial;
    }
  });
  useEffect(() => {
    try {
      window[scope].setItem(key, JSON.stringify(value));
    } catch {
      // The value still lasts until the page is closed.
    }
  }, [key, scope, value]);
  return [value, setValue] as const;
}
