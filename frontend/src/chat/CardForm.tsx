// The standard form, which draws and submits every kind of card.
import { type FormEvent, useEffect, useId, useRef, useState } from "react";
import type { Card, CardAnswer, Outcome, PlanView } from "../client";
import { CardButtons } from "./CardButtons";
import { CardField } from "./CardField";
import { type Input, useEntries } from "./entries";
import { type Faults, faultsOf } from "./faults";
import { Icon } from "./Icon";
import { Payload } from "./Payload";
import { useStrings } from "./strings";

interface Props {
  card: Card;
  plan?: PlanView;
  onAnswer(answer: CardAnswer<Input>): Promise<Outcome>;
}

export function CardForm({ card, plan, onAnswer }: Props) {
  const strings = useStrings();
  const title = useId();
  const form = useRef<HTMLFormElement>(null);
  const { entries, changes, enter, markSent } = useEntries(card, plan);
  const [busy, setBusy] = useState(false);
  const [faults, setFaults] = useState<Faults>(new Map());
  const [refusals, setRefusals] = useState(0);
  const open = entries.filter(({ item }) => !item?.done && !item?.skipped);
  const settled = open.length === 0 && changes.size === 0;

  useEffect(() => {
    if (refusals > 0)
      form.current?.querySelector<HTMLElement>('[aria-invalid="true"], .pl-card-fault')?.focus();
  }, [refusals]);

  function refuse(reasons: Faults) {
    setFaults(reasons);
    setRefusals((count) => count + 1);
  }

  async function answer(body: CardAnswer<Input>) {
    setBusy(true);
    setFaults(new Map());
    const outcome = await onAnswer(body);
    setBusy(false);
    if (outcome.status === "refused") refuse(faultsOf(outcome, card.fields, strings));
    if (outcome.status === "taken" && "values" in body) markSent();
  }

  function submit(event: FormEvent<HTMLFormElement>) {
    event.preventDefault();
    // A half-typed date reads as blank, and would be dropped without a word.
    const partial = [...event.currentTarget.querySelectorAll("input")].find(
      ({ validity }) => validity.badInput,
    );
    const missing = open.find(({ field, input }) => !field.optional && !String(input).trim());
    if (partial) refuse(new Map([[partial.dataset.field ?? null, strings.dateIncomplete]]));
    else if (missing && changes.size === 0) refuse(new Map([[missing.field.id, strings.nothingEntered]]));
    else void answer(settled ? { accept: true } : { values: Object.fromEntries(changes) });
  }

  function change(field: string, input: Input) {
    enter(field, input);
    setFaults((all) => new Map([...all].filter(([place]) => place !== field)));
  }

  return (
    <form
      ref={form}
      className="pl-card"
      noValidate
      aria-labelledby={title}
      data-testid="card"
      data-kind={card.kind}
      onSubmit={submit}
    >
      <h2 id={title} dir="auto">
        {card.title}
      </h2>
      {/* A new card is announced by its title alone. */}
      <fieldset disabled={busy} aria-live="off">
        {card.payload && <Payload values={card.payload} />}
        {entries.map((entry) => (
          <CardField
            key={entry.field.id}
            entry={entry}
            fault={faults.get(entry.field.id)}
            onChange={(input) => change(entry.field.id, input)}
          />
        ))}
        {faults.has(null) && (
          <p className="pl-fault pl-card-fault" role="alert" tabIndex={-1}>
            {faults.get(null)}
          </p>
        )}
        {card.audience === "staff" ? (
          <p className="pl-card-standing" role="status">
            <Icon name="clock" />
            {strings.awaitingStaff}
          </p>
        ) : (
          <CardButtons card={card} settled={settled} busy={busy} onAnswer={answer} />
        )}
      </fieldset>
    </form>
  );
}
