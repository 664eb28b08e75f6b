import createClient from "openapi-fetch";
import { refusal, unreachable } from "./errors";
import type { paths } from "./schema";

export const api = createClient<paths>({
  fetch: (request) =>
    fetch(request).catch((error) => Promise.reject(request.signal.aborted ? error : unreachable())),
});

/** The reply's body, or an ApiError. */
export async function body<T>(call: Promise<{ data?: T; error?: unknown; response: Response }>): Promise<T> {
  const { data, error, response } = await call;
  if (!response.ok) throw refusal(response.status, error);
  return data as T;
}

export function byId(id: string) {
  return { params: { path: { id } } };
}
