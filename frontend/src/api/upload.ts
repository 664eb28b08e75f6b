import { refusal, unreachable } from "./errors";
import type { Document } from "./types";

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
    request.onerror = () => reject(unreachable());
    request.onload = () =>
      request.status === 200 ? resolve(request.response) : reject(refusal(request.status, request.response));
    request.send(form);
  });
}

export function fileUrl(documentId: string, decrypted = false): string {
  return `/api/documents/${encodeURIComponent(documentId)}/file${decrypted ? "?decrypted=true" : ""}`;
}
