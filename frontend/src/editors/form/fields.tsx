// The controls of a form. Each says what it does, and shows the server's faults at its place.
import { createContext, type ReactNode, use, useId, useState } from "react";
import type { Fault } from "../generated";
import { isWithin, type Spot } from "./spot";

export const Faults = createContext<Fault[]>([]);

interface Props<T> {
  spot: Spot<T>;
  label: string;
  help?: ReactNode;
}

interface Wiring {
  id: string;
  "aria-describedby": string;
  "aria-invalid": boolean;
}

export function Field<T>({
  spot,
  label,
  help,
  inline,
  children,
}: Props<T> & { inline?: boolean; children(wiring: Wiring): ReactNode }) {
  const id = useId();
  const faults = use(Faults).filter(({ place }) => isWithin(place, spot.place));
  return (
    <div className={inline ? "ed-field ed-inline" : "ed-field"}>
      <label htmlFor={id}>{label}</label>
      {children({ id, "aria-describedby": `${id}-help`, "aria-invalid": faults.length > 0 })}
      <div id={`${id}-help`} className="ed-help">
        {help}
        <Details faults={faults} />
      </div>
    </div>
  );
}

export function Details({ faults }: { faults: Fault[] }) {
  return [...new Set(faults.map(({ detail }) => detail))].map((detail) => (
    <p key={detail} className="ed-fault">
      {detail}
    </p>
  ));
}

/** The faults of a whole, which belong to none of its fields. */
export function FaultsAt({ place }: { place: string }) {
  return <Details faults={use(Faults).filter((fault) => fault.place === place)} />;
}

interface TypedProps<T> extends Props<T> {
  read(text: string): T;
  write(value: T): string;
  rows?: number;
  input?: { type: "number"; step: string; min?: number; max?: number };
}

/** Keeps the text as it was typed for as long as it still means the value, as "1." or a blank line does. */
function Typed<T>({ read, write, rows, input, ...field }: TypedProps<T>) {
  const { value, set } = field.spot;
  const [typed, setTyped] = useState("");
  const control = {
    className: "site-input",
    value: write(read(typed)) === write(value) ? typed : write(value),
    onChange({ target }: { target: { value: string } }) {
      setTyped(target.value);
      set(read(target.value));
    },
  };
  return (
    <Field {...field}>
      {(wiring) =>
        rows ? (
          <textarea {...wiring} {...control} rows={rows} />
        ) : (
          <input {...wiring} {...control} {...input} />
        )
      }
    </Field>
  );
}

export function Text(props: Props<string> & { rows?: number }) {
  return <Typed {...props} read={String} write={String} />;
}

export function OptionalText(props: Props<string | null>) {
  return <Typed {...props} read={(text) => (text.trim() ? text : null)} write={(value) => value ?? ""} />;
}

const linesOf = (text: string) =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);

export function Lines(props: Props<string[]>) {
  return <Typed {...props} rows={2} read={linesOf} write={(lines) => lines.join("\n")} />;
}

export function Numeral({
  min,
  max,
  whole,
  ...props
}: Props<number | null> & { min?: number; max?: number; whole?: boolean }) {
  const input = { type: "number", step: whole ? "1" : "any", min, max } as const;
  return (
    <Typed
      {...props}
      input={input}
      read={(text) => (text ? Number(text) : null)}
      write={(value) => String(value ?? "")}
    />
  );
}

export function Check(props: Props<boolean>) {
  const { value, set } = props.spot;
  return (
    <Field {...props} inline>
      {(wiring) => (
        <input {...wiring} type="checkbox" checked={value} onChange={({ target }) => set(target.checked)} />
      )}
    </Field>
  );
}

export function Choice<T>({ options, ...props }: Props<T> & { options: readonly (readonly [T, string])[] }) {
  const { value, set } = props.spot;
  // A value that is no longer on offer stays in sight, or the first option would pass for it.
  const all = options.some(([each]) => each === value)
    ? options
    : [...options, [value, String(value)] as const];
  return (
    <Field {...props}>
      {(wiring) => (
        <select
          {...wiring}
          className="site-input"
          value={String(value)}
          onChange={({ target }) => set((all[target.selectedIndex] as readonly [T, string])[0])}
        >
          {all.map(([each, title]) => (
            <option key={String(each)} value={String(each)}>
              {title}
            </option>
          ))}
        </select>
      )}
    </Field>
  );
}

export function Ticks<T extends string>({
  spot,
  label,
  help,
  options,
}: Props<T[]> & { options: (readonly [T, string])[] }) {
  const toggle = (each: T, on: boolean) =>
    spot.set(on ? [...spot.value, each] : spot.value.filter((other) => other !== each));
  return (
    <fieldset className="ed-field">
      <legend>{label}</legend>
      <div className="site-row">
        {options.map(([each, title]) => (
          <label key={each} className="ed-tick">
            <input
              type="checkbox"
              checked={spot.value.includes(each)}
              onChange={({ target }) => toggle(each, target.checked)}
            />
            {title}
          </label>
        ))}
      </div>
      <div className="ed-help">
        {help}
        <FaultsAt place={spot.place} />
      </div>
    </fieldset>
  );
}
