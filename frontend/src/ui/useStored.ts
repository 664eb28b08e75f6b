import { useEffect, useState } from "react";
import { readStored, type Scope, writeStored } from "./storage";

/** State that survives a reload. Where the browser refuses storage, it is ordinary state. */
export function useStored<T>(name: string, initial: T, scope: Scope = "localStorage") {
  const [value, setValue] = useState<T>(() => readStored<T>(scope, name) ?? initial);
  useEffect(() => writeStored(scope, name, value), [name, scope, value]);
  return [value, setValue] as const;
}
