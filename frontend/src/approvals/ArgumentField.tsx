import { useId } from "react";
import TextareaAutosize from "react-textarea-autosize";
import { readable } from "../ui/format";
import type { Field } from "./fields";

type Props = { field: Field; value: string; fault?: string; onChange: (value: string) => void };

export function ArgumentField({ field, value, fault, onChange }: Props) {
  const { name, hint, required, kind, choices, proposed } = field;
  const id = useId();
  const control = {
    id,
    value,
    "aria-required": required,
    "aria-invalid": fault !== undefined,
    "aria-describedby": `${id}-note`,
    onChange: (event: { target: { value: string } }) => onChange(event.target.value),
  };
  return (
    <div className="field">
      <label htmlFor={id}>
        {readable(name)} {!required && <span className="hint">(optional)</span>}
      </label>
      {choices ? (
        <select {...control}>
          {[...new Set([proposed, ...choices, ...(required ? [] : [""])])].map((choice) => (
            <option key={choice} value={choice}>
              {choice || "Not set"}
            </option>
          ))}
        </select>
      ) : kind === "number" || kind === "integer" ? (
        <input {...control} autoComplete="off" />
      ) : (
        <TextareaAutosize {...control} maxRows={10} spellCheck={false} />
      )}
      <p id={`${id}-note`} className={fault ? "hint error-text" : "hint"}>
        {fault ?? hint}
      </p>
    </div>
  );
}
