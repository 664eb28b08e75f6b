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
    const code = String(body.code);
    // The server's advice here is for scripts. The page shows its sign-in form.
    return new ApiError(code, code === "not_signed_in" ? "Your session had ended." : String(body.detail));
  }
  return new ApiError(
    "http_error",
    `The server answered with status ${status}. Check its log, then try again.`,
  );
}
