export type Scope = "localStorage" | "sessionStorage";

const PREFIX = "footnoter.";
const OWNER = "owner";
// The theme suits the screen, and says nothing about a person.
const SHARED = [`${PREFIX}theme`];

export function readStored<T>(scope: Scope, name: string): T | null {
  try {
    return JSON.parse(window[scope].getItem(PREFIX + name) ?? "null");
  } catch {
    return null;
  }
}

export function writeStored(scope: Scope, name: string, value: unknown): void {
  try {
    window[scope].setItem(PREFIX + name, JSON.stringify(value));
  } catch {
    // The value still lasts until the page is closed.
  }
}

export function clearStored(scope: Scope): void {
  try {
    for (const key of Object.keys(window[scope])) {
      if (key.startsWith(PREFIX) && !SHARED.includes(key)) window[scope].removeItem(key);
    }
  } catch {
    // A browser that refuses storage has kept nothing.
  }
}

/** Whose drafts and choices are stored. Null is nobody's, or those of a server without accounts. */
export function storedOwner(scope: Scope): string | null {
  return readStored<string>(scope, OWNER);
}

/** Drops what anyone else left there. */
export function claimStorage(scope: Scope, owner: string | null): void {
  if (storedOwner(scope) === owner) return;
  clearStored(scope);
  writeStored(scope, OWNER, owner);
}
