// Choosing among the models that the operator granted.
import { Choice } from "../form/fields";
import type { Spot } from "../form/spot";
import type { AgentConfig, ModelChoice, ModelChoices } from "../generated";

const JOBS = {
  quick: [
    "Model for quick decisions",
    "It reads every message and chooses the route, so speed matters most.",
  ],
  planning: ["Planning model", "It drafts the plans."],
} as const;

function described({ name, model, region }: ModelChoice): string {
  return `${name} (${region ? `${model}, ${region}` : model})`;
}

/** What the operator's test call found not to work. */
function Shortcomings({ of: { name, ignores_schemas, takes_no_temperature } }: { of: ModelChoice }) {
  return (
    <>
      {ignores_schemas && (
        <p className="ed-warning">{name} ignores JSON schemas, so more of its answers will be unreadable.</p>
      )}
      {takes_no_temperature && (
        <p className="ed-warning">{name} takes no temperature, so none is sent to it.</p>
      )}
    </>
  );
}

export function ModelPicker({
  agent,
  job,
  models,
}: {
  agent: Spot<AgentConfig>;
  job: keyof typeof JOBS;
  models: ModelChoices;
}) {
  const chosen = agent.at("models");
  const assigned = models.assigned[job];
  const used = models.offered.find(({ name }) => name === (chosen.value[job] ?? assigned));
  const [label, purpose] = JOBS[job];
  const help = (
    <>
      {purpose} Default: the tenant's, which the operator assigns.
      {!used && (
        <p className="ed-warning">
          No model is assigned for this, so the agent cannot work. Ask the operator.
        </p>
      )}
      {used && <Shortcomings of={used} />}
    </>
  );
  const options = [
    [undefined, `The tenant's: ${assigned ?? "none"}`] as const,
    ...models.offered.map((each) => [each.name, described(each)] as const),
  ];
  return (
    <Choice<string | undefined>
      spot={chosen.at(job) as Spot<string | undefined>}
      label={label}
      help={help}
      options={options}
    />
  );
}

export function DynamicPlanner({
  models: { offered, assigned, plans_dynamically },
}: {
  models: ModelChoices;
}) {
  const model = offered.find(({ name }) => name === assigned.planning);
  return (
    <div className="ed-field">
      <span>Dynamic Planner's model</span>
      <p>
        {model ? described(model) : "None"}{" "}
        <span className={plans_dynamically ? "site-badge site-good" : "site-badge"}>
          {plans_dynamically ? "On" : "Off"}
        </span>
      </p>
      <div className="ed-help">
        It lets a guide draft a checklist for a task that has no storyline. It needs the Pro tier, and only
        the operator can set it.
        {model && plans_dynamically && <Shortcomings of={model} />}
      </div>
    </div>
  );
}
