import { useQueryClient } from "@tanstack/react-query";
import pLimit from "p-limit";
import { useState } from "react";
import { checkSessionAfter } from "../accounts/session";
import { upload } from "../api/upload";
import { rememberDocument } from "./queries";

/** `sent` is a fraction, and null while the file waits its turn. */
export type Upload = { id: number; file: File; sent: number | null; error?: Error };

// A browser opens six connections to a host, and questions need some of them.
const inTurn = pLimit(3);
let lastId = 0;

export function useUploads() {
  const queries = useQueryClient();
  const [uploads, setUploads] = useState<Upload[]>([]);

  const dismiss = (id: number) => setUploads((all) => all.filter((item) => item.id !== id));

  /** Resolves to the error, if there was one. The upload's row shows it too. */
  async function add(file: File, password?: string): Promise<Error | undefined> {
    const id = ++lastId;
    const update = (change: Partial<Upload>) =>
      setUploads((all) => all.map((item) => (item.id === id ? { ...item, ...change } : item)));
    setUploads((all) => [...all, { id, file, sent: null }]);
    try {
      await rememberDocument(queries, await inTurn(upload, file, password, (sent) => update({ sent })));
      dismiss(id);
    } catch (error) {
      checkSessionAfter(queries, error);
      update({ error: error as Error });
      return error as Error;
    }
  }

  return {
    uploads,
    add,
    addAll: (files: Iterable<File>) => Promise.all([...files].map((file) => add(file))),
    dismiss,
  };
}
