export class ApiError extends Error {
  constructor(
    readonly code: string,
    detail: string,
  ) {
    super(detail);
  }
}

export function unreachable(): ApiError {
  return new ApiError(
    "unreachable",
    "The server can't be reached. Check that Footnoter is running, then try again.",
  );
}

export function signedOut(): ApiError {
  return new ApiError("not_signed_in", "Your session had ended.");
}

export function hasCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof ApiError && codes.includes(error.code);
}

export function isUnreachable(error: unknown): boolean {
  return hasCode(error, "unreachable");
}

export function isSignedOut(error: unknown): boolean {
  return hasCode(error, "not_signed_in");
}

/** A proxy in front of the server may answer with something other than a problem document. */
export function refusal(status: number, body: unknown): ApiError {
  if (body && typeof body === "object" && "code" in body && "detail" in body) {
    // The server's advice on signing in is for scripts. The page shows its form.
    return body.code === "not_signed_in" ? signedOut() : new ApiError(String(body.code), String(body.detail));
  }
  return new ApiError(
    "http_error",
    `The server answered with status ${status}. Check its log, then try again.`,
  );
}
