import { createContext, use } from "react";

/** A context, and a hook that fails plainly outside its provider. */
export function requiredContext<T>(name: string) {
  const Context = createContext<T | null>(null);
  function useValue(): T {
    const value = use(Context);
    if (value === null) throw new Error(`${name} is missing above this component.`);
    return value;
  }
  return [Context, useValue] as const;
}
