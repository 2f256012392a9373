// One step of a storyline.
import { useState } from "react";
import { Check, Choice, FaultsAt, Field, Lines, Text, Ticks } from "../form/fields";
import { List } from "../form/List";
import { itemsOf, Spot } from "../form/spot";
import type { GuidedStep, Item } from "../generated";
import { Condition } from "./Condition";
import { newItem, type Step, withId, withMember, withoutStep } from "./steps";

const TYPES = [
  ["text", "Text"],
  ["date", "Date"],
  ["number", "Number"],
  ["email", "Email address"],
  ["choice", "Choice"],
  ["file", "File"],
] as const;

export function StepForm({
  steps,
  index,
  members,
}: {
  steps: Spot<Step[]>;
  index: number;
  members: string[];
}) {
  const step = itemsOf(steps)[index] as Spot<Step>;
  const others = steps.value.toSpliced(index, 1);
  const member = new Spot(
    step.value.kind === "agent" ? step.value.member : null,
    (name) => step.set(withMember(step.value, name)),
    `${step.place}.member`,
  );
  const earlier = new Map(others.map(({ id, title }) => [id, title || id]));
  // A need that names no step stays in sight, so that it can be cleared.
  for (const need of step.value.needs) if (!earlier.has(need)) earlier.set(need, need);
  const guided = step.value.kind === "guided" && step.as<GuidedStep>();
  return (
    <section className="site-card site-stack" aria-label="Step">
      <h2>
        Step {index + 1} of {steps.value.length}
      </h2>
      <FaultsAt place={step.place} />
      <div className="site-grid">
        <Text spot={step.at("title")} label="Step title" help="Users see it in their list of steps." />
        <StepId
          id={step.at("id")}
          taken={others.map(({ id }) => id)}
          onChange={(id) => steps.set(withId(steps.value, index, id))}
        />
      </div>
      <Choice
        spot={member}
        label="Done by"
        options={[
          [null, "The user, with the guide's help"],
          ...members.map((name) => [name, `The member ${name}`] as const),
        ]}
      />
      <Text
        spot={step.at("instructions")}
        label="Instructions"
        rows={3}
        help="What the guide or member is told. Users never see this."
      />
      {earlier.size > 0 && <Ticks spot={step.at("needs")} label="Comes after" options={[...earlier]} />}
      <Condition when={step.at("when")} items={others.flatMap(({ checklist }) => checklist)} />
      <div className="ed-field">
        <span>Checklist</span>
        <List spot={step.at("checklist")} noun="item" blank={newItem(steps.value)}>
          {(item) => <ItemForm item={item} />}
        </List>
      </div>
      {guided && (
        <>
          <Text
            spot={guided.at("done_when")}
            label="Done when"
            help="Optional. The quick model checks this once the checklist is full."
          />
          <Check
            spot={guided.at("expandable")}
            label="Expandable"
            help="With the Dynamic Planner on, the user is offered a plan of their own for this step."
          />
        </>
      )}
      <button type="button" className="ed-remove" onClick={() => steps.set(withoutStep(steps.value, index))}>
        Remove step
      </button>
    </section>
  );
}

/** Typing "step12" passes through "step1", and for that moment must not take over what needs that step. */
function StepId({ id, taken, onChange }: { id: Spot<string>; taken: string[]; onChange(id: string): void }) {
  const [refused, setRefused] = useState<string | null>(null);
  const help =
    refused === null ? (
      "The API reports the step's values under it."
    ) : (
      <p className="ed-fault">Each step needs an id of its own.</p>
    );

  function type(text: string) {
    const usable = text.trim() !== "" && !taken.includes(text);
    setRefused(usable ? null : text);
    if (usable) onChange(text);
  }

  return (
    <Field spot={id} label="Step id" help={help}>
      {(wiring) => (
        <input
          {...wiring}
          className="site-input"
          value={refused ?? id.value}
          onChange={({ target }) => type(target.value)}
          onBlur={() => setRefused(null)}
        />
      )}
    </Field>
  );
}

function ItemForm({ item }: { item: Spot<Item> }) {
  const type = new Spot(item.value.type, (type) => item.change({ type, options: [] }), "-");
  return (
    <>
      <div className="site-grid ed-narrow">
        <Text spot={item.at("label")} label="Label" />
        <Text spot={item.at("id")} label="Item id" />
        <Choice spot={type} label="Type" options={TYPES} />
      </div>
      {type.value === "choice" && <Lines spot={item.at("options")} label="Options" help="One a line." />}
      <Check spot={item.at("optional")} label="Optional" />
    </>
  );
}
