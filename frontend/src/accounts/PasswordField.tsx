import { Eye, EyeOff } from "lucide-react";
import { useId, useState } from "react";
import { IconButton } from "../ui/IconButton";

const SHORTEST = 8;
const LONGEST = 1024;

type Props = { label: string; name: string; isNew?: boolean };

export function PasswordField({ label, name, isNew }: Props) {
  const id = useId();
  const [shown, setShown] = useState(false);
  return (
    <div className="field password">
      <label htmlFor={id}>{label}</label>
      <input
        id={id}
        name={name}
        type={shown ? "text" : "password"}
        autoComplete={isNew ? "new-password" : "current-password"}
        autoCapitalize="none"
        spellCheck={false}
        minLength={isNew ? SHORTEST : undefined}
        // Unlike maxLength, this doesn't silently cut a pasted password.
        pattern={isNew ? `.{0,${LONGEST}}` : undefined}
        title={isNew ? `At most ${LONGEST} characters` : undefined}
        aria-describedby={isNew ? `${id}-note` : undefined}
        required
      />
      <IconButton
        icon={shown ? EyeOff : Eye}
        label={`${shown ? "Hide" : "Show"} ${label.toLowerCase()}`}
        onClick={() => setShown(!shown)}
      />
      {isNew && (
        <p id={`${id}-note`} className="hint">
          At least {SHORTEST} characters.
        </p>
      )}
    </div>
  );
}
