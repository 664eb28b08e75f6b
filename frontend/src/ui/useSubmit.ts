import { useMutation } from "@tanstack/react-query";
import type { FormEvent } from "react";

/** Sends a form once at a time. What was typed stays in it, whatever the outcome. */
export function useSubmit<T>(send: (form: FormData) => T | Promise<T>, onSuccess?: (sent: T) => void) {
  // The form may hold a password, so the cache doesn't keep it.
  const submission = useMutation({ mutationFn: async (form: FormData) => send(form), onSuccess, gcTime: 0 });
  function onSubmit(event: FormEvent<HTMLFormElement>) {
    event.preventDefault();
    if (!submission.isPending) submission.mutate(new FormData(event.currentTarget));
  }
  return { ...submission, onSubmit };
}
