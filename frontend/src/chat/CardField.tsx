// One field of a card: its label, the control that suits its type, and what is wrong with it.
import { useEffect, useId, useRef } from "react";
import { FILE_LIMIT_MB } from "../client";
import type { Entry, Input } from "./entries";
import { Icon } from "./Icon";
import { useStrings } from "./strings";

// The server reads numbers and addresses as people write them, which the browser's own types would refuse.
const INPUTS = {
  text: { type: "text", dir: "auto" },
  number: { type: "text", inputMode: "decimal" },
  email: {
    type: "text",
    inputMode: "email",
    autoComplete: "email",
    autoCapitalize: "none",
    spellCheck: false,
  },
  date: { type: "date", max: "9999-12-31" },
} as const;

interface Props {
  entry: Entry;
  fault?: string;
  onChange(input: Input): void;
}

export function CardField({ entry: { field, item, input, changed }, fault, onChange }: Props) {
  const strings = useStrings();
  const id = useId();
  const picker = useRef<HTMLInputElement>(null);
  const text = typeof input === "string" ? input : "";
  const recorded = item?.done && !changed;
  const shared = {
    id,
    "data-field": field.id,
    "aria-required": !field.optional,
    "aria-invalid": fault !== undefined,
    "aria-describedby": `${id}standing ${id}hint ${id}fault`,
  };

  // React cannot control a file input.
  useEffect(() => {
    if (picker.current && input === "") picker.current.value = "";
  }, [input]);

  return (
    <div className="pl-entry">
      <label htmlFor={id}>{field.label}</label>
      <span id={`${id}standing`} className="pl-entry-standing" data-recorded={recorded}>
        {recorded && <Icon name="tick" />}
        {recorded ? strings.recorded : field.optional && strings.optional}
      </span>
      {field.type === "choice" ? (
        <select {...shared} value={text} onChange={({ target }) => onChange(target.value)}>
          <option value="">{strings.choose}</option>
          {field.options.map((option) => (
            <option key={option} value={option}>
              {option}
            </option>
          ))}
        </select>
      ) : field.type === "file" ? (
        <>
          <input
            {...shared}
            ref={picker}
            type="file"
            onChange={({ target }) => onChange(target.files?.[0] ?? "")}
          />
          <p id={`${id}hint`} className="pl-entry-hint">
            {recorded ? item.shown : strings.fileLimit(FILE_LIMIT_MB)}
          </p>
        </>
      ) : (
        <input
          {...shared}
          {...INPUTS[field.type]}
          value={text}
          onChange={({ target }) => onChange(target.value)}
        />
      )}
      {fault !== undefined && (
        <p id={`${id}fault`} className="pl-fault" role="alert">
          {fault}
        </p>
      )}
    </div>
  );
}
