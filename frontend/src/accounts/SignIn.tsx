import { useQueryClient } from "@tanstack/react-query";
import { useEffect, useRef, useState } from "react";
import { api, body } from "../api/client";
import { Wordmark } from "../shell/Wordmark";
import { Notice } from "../ui/Notice";
import { storedOwner } from "../ui/storage";
import { useSubmit } from "../ui/useSubmit";
import { useTitle } from "../ui/useTitle";
import { PasswordField } from "./PasswordField";
import { useSession } from "./SessionProvider";
import { signIn, signInAsNew } from "./session";

export function SignIn() {
  const queries = useQueryClient();
  const { signupOpen, username: returning } = useSession();
  const [wantsAccount, setWantsAccount] = useState(false);
  const joining = wantsAccount && signupOpen;
  const title = joining ? "Create an account" : "Sign in";
  const form = useRef<HTMLFormElement>(null);
  const submit = useSubmit(async (fields) => {
    const credentials = {
      username: String(fields.get("username")).trim(),
      password: String(fields.get("password")),
    };
    if (joining) {
      await body(api.POST("/register", { body: credentials }));
      // The account exists now, so if signing in fails, only that is tried again.
      setWantsAccount(false);
      if (returning || storedOwner("localStorage")) await signInAsNew(credentials);
    }
    await signIn(queries, credentials);
  });
  useTitle(title);

  // A session can end in mid-sentence, and the rest of the sentence must not land in a field.
  useEffect(() => (returning ? form.current : form.current?.querySelector("input"))?.focus(), [returning]);

  function switchForm() {
    setWantsAccount(!joining);
    submit.reset();
    form.current?.querySelector("input")?.focus();
  }

  return (
    <main className="entrance">
      <Wordmark />
      <form ref={form} method="post" aria-label={title} tabIndex={-1} onSubmit={submit.onSubmit}>
        <h1>{title}</h1>
        {returning && !joining && (
          <div role="status">
            <Notice tone="info" title="Your session has ended">
              Sign in again to carry on. What you typed is kept.
            </Notice>
          </div>
        )}
        <label className="field">
          Username
          <input
            name="username"
            defaultValue={returning ?? ""}
            autoComplete="username"
            autoCapitalize="none"
            spellCheck={false}
            required
          />
        </label>
        <PasswordField label="Password" name="password" isNew={joining} />
        {submit.error && <Notice tone="error">{submit.error.message}</Notice>}
        <button type="submit" className="button primary" aria-disabled={submit.isPending}>
          {joining ? "Create account" : "Sign in"}
        </button>
      </form>
      {signupOpen ? (
        <p className="hint">
          {joining ? "Already have an account?" : "New here?"}{" "}
          <button type="button" className="link" onClick={switchForm}>
            {joining ? "Sign in instead" : "Create an account"}
          </button>
        </p>
      ) : (
        <p className="hint">
          Sign-up is closed. Ask whoever runs this server for an account, which they make with{" "}
          <code>footnoter users add NAME</code>.
        </p>
      )}
      {!joining && (
        <details className="hint">
          <summary>Forgot your password?</summary>
          Whoever runs this server can set a new one with <code>footnoter users password NAME</code>.
        </details>
      )}
    </main>
  );
}
