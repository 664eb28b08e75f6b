import { type QueryClient, queryOptions } from "@tanstack/react-query";
import { api, body } from "../api/client";
import { isSignedOut } from "../api/errors";
import { claimStorage, clearStored, storedOwner } from "../ui/storage";

export type Credentials = { username: string; password: string };

// All tabs share the cookie, so each must hear when it changes hands.
const tabs = new BroadcastChannel("footnoter.session");
// Whose data this page has held: null without accounts, and undefined until it has held any.
let holder: string | null | undefined;

function leaveConversation(): void {
  history.replaceState(null, "", location.pathname);
}

/** Only a new page is sure to have none of the last person's caches, streams or waiting uploads. */
function startAfresh(): Promise<never> {
  document.body.hidden = true;
  leaveConversation();
  location.reload();
  return new Promise(() => {});
}

function forgetUser(): Promise<never> {
  clearStored("localStorage");
  clearStored("sessionStorage");
  return startAfresh();
}

async function admit(username: string | null): Promise<void> {
  if (holder !== undefined && holder !== username) await startAfresh();
  holder = username;
  if (![null, username].includes(storedOwner("sessionStorage"))) leaveConversation();
  claimStorage("localStorage", username);
  claimStorage("sessionStorage", username);
}

async function readSession() {
  const [{ mode, signup }, me] = await Promise.all([
    body(api.GET("/auth")),
    body(api.GET("/me")).catch((error) => (isSignedOut(error) ? null : Promise.reject(error))),
  ]);
  if (me) await admit(me.username);
  return {
    accounts: mode === "accounts",
    signupOpen: signup === "open",
    admitted: me !== null,
    /** Stays when a session ends, until someone else signs in. */
    username: holder ?? null,
  };
}

export type Session = Awaited<ReturnType<typeof readSession>>;

/** Asked again whenever the tab comes back into view. */
export const sessionQuery = queryOptions({ queryKey: ["session"], queryFn: readSession });

export function checkSession(queries: QueryClient): Promise<void> {
  return queries.invalidateQueries({ queryKey: sessionQuery.queryKey });
}

/** A refusal may be older than the last sign-in, so the server is asked and not presumed. */
export function checkSessionAfter(queries: QueryClient, error: unknown): void {
  if (isSignedOut(error)) void checkSession(queries);
}

export function followOtherTabs(queries: QueryClient): void {
  tabs.onmessage = ({ data }) => (data === "signed out" ? forgetUser() : checkSession(queries));
  // The Back button can bring a page back whole, as it was before a sign-out.
  addEventListener("pageshow", ({ persisted }) => persisted && holder && location.reload());
}

export async function signIn(queries: QueryClient, credentials: Credentials): Promise<void> {
  // The reply's token is for scripts. The page has the cookie, which it can't read.
  await body(api.POST("/login", { body: credentials }));
  tabs.postMessage("signed in");
  await checkSession(queries);
  const { data, error } = queries.getQueryState(sessionQuery.queryKey) ?? {};
  if (error) throw error;
  if (!data?.admitted) throw new Error("The browser did not keep the session. Allow cookies for this site.");
}

/** A new account may have the name of a removed one, whose drafts this browser still holds. */
export async function signInAsNew(credentials: Credentials): Promise<never> {
  await body(api.POST("/login", { body: credentials }));
  tabs.postMessage("signed out");
  return forgetUser();
}

export async function signOut(): Promise<never> {
  await body(api.POST("/logout")).catch((error) => isSignedOut(error) || Promise.reject(error));
  tabs.postMessage("signed out");
  return forgetUser();
}
