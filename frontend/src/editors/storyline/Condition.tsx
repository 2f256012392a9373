// When a step applies: always, by a question to the quick model, or by a rule on collected values.
import { Choice, Lines, Numeral, Text } from "../form/fields";
import { List } from "../form/List";
import { Spot } from "../form/spot";
import type { Group, Item, Test } from "../generated";
import type { Step } from "./steps";

type Rule = Test | Group;

const TEST: Omit<Test, "item"> = {
  equals: [],
  not_equals: [],
  above: null,
  below: null,
  at_least: null,
  at_most: null,
  within_days: null,
  older_than_days: null,
};
const BOUNDS = {
  number: { above: "Above", below: "Below", at_least: "At least", at_most: "At most" },
  date: { within_days: "Within the last days", older_than_days: "Older than days" },
};
const PARTS = { all: "All of these hold", any: "At least one of these holds", none: "None of these holds" };
const RULES = [
  ["test", "If a collected value fits"],
  ["group", "If several rules hold"],
] as const;

const formOf = (rule: Rule) => ("item" in rule ? "test" : "group");
const blankTest = (items: Item[]): Test => ({ item: items[0]?.id ?? "", ...TEST });

function reshaped(form: string, items: Item[], old: Step["when"]): Rule {
  if (form === "test") return blankTest(items);
  return { all: old && typeof old === "object" ? [old] : [], any: [], none: [] };
}

export function Condition({ when, items }: { when: Spot<Step["when"]>; items: Item[] }) {
  const { value } = when;
  const form = new Spot(
    value === null ? "always" : typeof value === "string" ? "question" : formOf(value),
    (form) => when.set(form === "always" ? null : form === "question" ? "" : reshaped(form, items, value)),
    // The server names the parts of a rule in its own way, so all their faults are shown here.
    typeof value === "string" ? "-" : when.place,
  );
  return (
    <>
      <Choice
        spot={form}
        label="Applies"
        options={[["always", "Always"], ...RULES, ["question", "If the quick model answers yes"]]}
      />
      {typeof value === "string" && (
        <Text
          spot={when.as<string>()}
          label="Question"
          help="A yes/no question about what is known by then. Prefer a rule, which cannot err."
        />
      )}
      {value && typeof value === "object" && (
        <RuleForm rule={new Spot<Rule>(value, when.set, "rule")} items={items} />
      )}
    </>
  );
}

function RuleForm({ rule, items }: { rule: Spot<Rule>; items: Item[] }) {
  if (formOf(rule.value) === "test") return <TestForm test={rule.as<Test>()} items={items} />;
  return Object.entries(PARTS).map(([part, title]) => (
    <fieldset key={part} className="ed-field">
      <legend>{title}</legend>
      <List<Rule> spot={rule.as<Group>().at(part as keyof Group)} noun="rule" blank={blankTest(items)}>
        {(inner) => (
          <>
            <Choice<string>
              spot={
                new Spot<string>(
                  formOf(inner.value),
                  (form) => inner.set(reshaped(form, items, inner.value)),
                  "-",
                )
              }
              label="Holds"
              options={RULES}
            />
            <RuleForm rule={inner} items={items} />
          </>
        )}
      </List>
    </fieldset>
  ));
}

function TestForm({ test, items }: { test: Spot<Test>; items: Item[] }) {
  const known = new Map(items.map((each) => [each.id, each]));
  const item = known.get(test.value.item);
  const help = item?.options.length ? `One a line, of: ${item.options.join(", ")}.` : "One value a line.";
  // A bound that is set stays in sight even if the item's type has changed, so that it can be cleared.
  const bounds = Object.entries(BOUNDS).flatMap(([type, titles]) =>
    Object.entries(titles).filter(([name]) => type === item?.type || test.value[name as keyof Test] !== null),
  );
  return (
    <div className="site-grid ed-narrow">
      <Choice
        spot={test.at("item")}
        label="Value"
        options={[...known.values()].map(({ id, label }) => [id, label || id])}
      />
      <Lines spot={test.at("equals")} label="Is one of" help={help} />
      <Lines spot={test.at("not_equals")} label="Is none of" />
      {bounds.map(([name, title]) => (
        <Numeral key={name} spot={test.at(name as "above")} label={title} />
      ))}
    </div>
  );
}
