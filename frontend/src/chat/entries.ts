// What each field of a card holds: what the person entered, or else what the plan has recorded.
import { useState } from "react";
import type { Card, Field, ItemView, PlanView } from "../client";

export type Input = string | File;

export interface Entry {
  field: Field;
  item?: ItemView;
  input: Input;
  /** The input is worth sending: it is not blank, and the server does not have it. */
  changed: boolean;
}

export function useEntries(card: Card, plan?: PlanView) {
  const [entered, setEntered] = useState(new Map<string, Input>());
  const [sent, setSent] = useState<{ version?: number; inputs: Map<string, Input> }>();
  const checklist = plan?.steps.find(({ id }) => id === card.step)?.checklist;
  // The server's answer can outrun the view that shows it, and the fields must not go blank in between.
  const unconfirmed = sent?.version === plan?.version ? sent?.inputs : undefined;

  const entries = card.fields.map((field): Entry => {
    const item = checklist?.find(({ id }) => id === field.id);
    const known = unconfirmed?.get(field.id) ?? recorded(field, item);
    const input = entered.get(field.id) ?? known;
    return { field, item, input, changed: trimmed(input) !== "" && trimmed(input) !== trimmed(known) };
  });
  const changes = new Map(
    entries.filter(({ changed }) => changed).map(({ field, input }) => [field.id, trimmed(input)]),
  );

  return {
    entries,
    changes,
    enter(field: string, input: Input) {
      setEntered((others) => new Map(others).set(field, input));
    },
    markSent() {
      setSent({ version: plan?.version, inputs: new Map([...(unconfirmed ?? []), ...changes]) });
      setEntered(new Map());
    },
  };
}

function recorded({ type }: Field, item?: ItemView): string {
  if (!item?.done || type === "file") return "";
  // These two controls take the exact value. The others are read back by locale, as `shown` is written.
  const exact = type === "date" || type === "choice";
  return String((exact ? item.value : (item.shown ?? item.value)) ?? "");
}

function trimmed(input: Input): Input {
  return typeof input === "string" ? input.trim() : input;
}
