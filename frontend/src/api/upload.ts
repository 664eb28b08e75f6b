import { ApiError, refusal, unreachable } from "./errors";
import type { Document } from "./types";

/** The browser reports a file that it can't read as it does a server that it can't reach. */
function causeOfFailure(file: File): Promise<ApiError> {
  const unreadable = "This is a folder, or a file that has been moved or changed. Add the files themselves.";
  return file
    .slice(0, 1)
    .arrayBuffer()
    .then(unreachable, () => new ApiError("unreadable_file", unreadable));
}

/** Resolves once the document is searchable. Only XMLHttpRequest reports how much has been sent. */
export function upload(file: File, password: string | undefined, onProgress: (sent: number) => void) {
  const form = new FormData();
  form.set("file", file);
  if (password) form.set("password", password);
  return new Promise<Document>((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("POST", "/api/upload");
    request.responseType = "json";
    request.upload.onprogress = (event) => onProgress(event.loaded / event.total);
    request.onerror = () => causeOfFailure(file).then(reject);
    request.onload = () =>
      request.status === 200 ? resolve(request.response) : reject(refusal(request.status, request.response));
    request.send(form);
  });
}

export function fileUrl(documentId: string, decrypted = false): string {
  return `/api/documents/${encodeURIComponent(documentId)}/file${decrypted ? "?decrypted=true" : ""}`;
}
