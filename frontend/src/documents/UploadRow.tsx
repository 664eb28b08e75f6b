import { CircleAlert, FileUp, Lock, X } from "lucide-react";
import { useState } from "react";
import { hasCode } from "../api/errors";
import { FormDialog } from "../ui/FormDialog";
import { IconButton } from "../ui/IconButton";
import { ProgressBar } from "../ui/ProgressBar";
import { useLibrary } from "./LibraryProvider";
import type { Upload } from "./useUploads";

// Refusals that say nothing against the file itself.
const PASSING = ["unreachable", "not_signed_in", "rate_limited", "quota_exceeded"];

function Sending({ sent }: { sent: number | null }) {
  if (sent === null) return "Waiting…";
  return sent < 1 ? (
    <ProgressBar label="Uploading" fraction={sent} />
  ) : (
    <ProgressBar label="Reading…" fraction={null} />
  );
}

export function UploadRow({ upload: { id, file, sent, error } }: { upload: Upload }) {
  const { add, dismiss } = useLibrary();
  const [asking, setAsking] = useState(false);
  const locked = hasCode(error, "password_required", "wrong_password");
  const Icon = locked ? Lock : error ? CircleAlert : FileUp;

  function sendAgain(password?: string) {
    dismiss(id);
    void add(file, password);
  }

  return (
    <div className="row document">
      <Icon aria-hidden />
      <span className="row-name" title={file.name}>
        {file.name}
      </span>
      {error && <IconButton icon={X} label={`Dismiss ${file.name}`} onClick={() => dismiss(id)} />}
      <div className="row-detail">
        {error ? (
          <p role="alert" className="error-text">
            {hasCode(error, "password_required") ? "This file needs its password." : error.message}
          </p>
        ) : (
          <Sending sent={sent} />
        )}
        {(locked || hasCode(error, ...PASSING)) && (
          <button type="button" className="link" onClick={() => (locked ? setAsking(true) : sendAgain())}>
            {locked ? "Enter password" : "Try again"}
          </button>
        )}
      </div>
      {asking && (
        <FormDialog
          title="Unlock this document"
          action="Unlock"
          onSubmit={(form) => sendAgain(String(form.get("password")))}
          onClose={() => setAsking(false)}
        >
          <p>
            Footnoter keeps a decrypted copy of <strong>{file.name}</strong> to work from. It does not keep
            the password.
          </p>
          <label className="field">
            Password
            <input name="password" type="password" autoComplete="off" required />
          </label>
        </FormDialog>
      )}
    </div>
  );
}
