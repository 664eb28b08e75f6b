import { useSyncExternalStore } from "react";

// Paths such as /conversations belong to the API, so the app's own address is in the hash.
export function conversationHref(id: string | null): string {
  return id ? `#/c/${id}` : "#/";
}

export function openConversation(id: string | null): void {
  location.hash = conversationHref(id);
}

function currentConversationId(): string | null {
  return /^#\/c\/([\w-]+)$/.exec(location.hash)?.[1] ?? null;
}

function subscribe(changed: () => void) {
  addEventListener("hashchange", changed);
  return () => removeEventListener("hashchange", changed);
}

export function useConversationId(): string | null {
  return useSyncExternalStore(subscribe, currentConversationId);
}

export function settingsHref(section?: string): string {
  return section ? `#/settings/${section}` : "#/settings";
}

/** Null outside the settings, and empty when the address names no section. */
export function useSettingsSection(): string | null {
  return useSyncExternalStore(subscribe, () => /^#\/settings\/?(\w*)$/.exec(location.hash)?.[1] ?? null);
}
