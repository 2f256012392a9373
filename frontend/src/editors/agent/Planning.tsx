// The planning settings panel: numbered sections, the turn budget, and the safety rails.
import type { ReactNode } from "react";
import type { Problem } from "../../client";
import { Check, Choice, FaultsAt, Numeral, Text } from "../form/fields";
import type { Spot } from "../form/spot";
import type { AgentConfig, AgentPage, Control, Settings, WorstCase } from "../generated";
import { Budget } from "./Budget";
import { Members } from "./Members";
import { DynamicPlanner, ModelPicker } from "./Models";

type Name = keyof Settings;

const FOR_TEAMS: Name[] = [
  "max_depth",
  "max_parallel",
  "replans",
  "max_passes",
  "draft_conditions",
  "review_plans",
  "composition_prompt",
];
const UNATTENDED = { wait: "Wait for someone", skip: "Skip the step", fail: "Fail the step" };

interface Props {
  agent: Spot<AgentConfig>;
  page: AgentPage;
  budget: { value: WorstCase; problem?: Problem };
}

export function Planning({ agent, page: { controls, models }, budget }: Props) {
  const { kind } = agent.value;
  const settings = agent.at("settings");
  const applies = (name: Name) =>
    FOR_TEAMS.includes(name) ? kind === "team" : name !== "repairs" || kind === "notebook";

  function setting(name: Name, warning?: ReactNode) {
    return (
      applies(name) && (
        <Setting key={name} spot={settings.at(name)} control={controls[name] as Control} warning={warning} />
      )
    );
  }

  function temperature(role: "quick" | "planning") {
    const used = models.offered.find(
      ({ name }) => name === (agent.value.models[role] ?? models.assigned[role]),
    );
    const note = `${used?.name} takes no temperature, so this is left out of its calls.`;
    return setting(`${role}_temperature`, used?.takes_no_temperature && <p className="ed-warning">{note}</p>);
  }

  const some = (...names: Name[]) => names.map((name) => setting(name));
  return (
    <>
      <Section number={1} title="Your team">
        <Members members={agent.at("members")} kind={kind} />
      </Section>
      <Section number={2} title="Handling a turn">
        <ModelPicker agent={agent} job="quick" models={models} />
        <div className="site-grid">{some("step_timeout", "max_tokens")}</div>
      </Section>
      <Section number={3} title="Planning">
        {kind !== "guide" && <ModelPicker agent={agent} job="planning" models={models} />}
        <div className="site-grid">{some("max_steps", "max_parallel")}</div>
        {setting("draft_conditions")}
        <DynamicPlanner models={models} />
      </Section>
      <Section number={4} title="Loops and failures">
        <div className="site-grid">
          {some("retries", "draft_retries", "replans", "max_passes", "max_tool_rounds", "repairs")}
        </div>
      </Section>
      <Section number={5} title="Approvals">
        <p className="site-muted">
          Say under each member or tool whose approval it needs. Staff answer in the inbox.
        </p>
        {some("review_plans", "approval_deadline")}
        <FaultsAt place="settings" />
      </Section>
      {kind === "team" && (
        <Section number={6} title="The final answer">
          {setting("composition_prompt")}
        </Section>
      )}
      <section className="site-card site-stack" aria-label="Budget">
        {kind === "team" && (
          <Budget
            budget={budget.value}
            stale={Boolean(budget.problem)}
            controls={controls}
            settings={settings}
          />
        )}
        {setting("max_runs")}
      </section>
      <details className="site-card ed-advanced">
        <summary>
          <span className="site-title">Advanced</span>{" "}
          <span className="site-muted">Safety rails. Most agents need no change here.</span>
        </summary>
        <div className="site-grid">
          {some("max_depth", "when_unattended")}
          {temperature("quick")}
          {temperature("planning")}
        </div>
      </details>
    </>
  );
}

function Section({ number, title, children }: { number: number; title: string; children: ReactNode }) {
  return (
    <section className="site-card site-stack">
      <h2>
        <span className="ed-number">{number}</span> {title}
      </h2>
      {children}
    </section>
  );
}

function Setting({
  spot,
  control,
  warning,
}: {
  spot: Spot<Settings[Name]>;
  control: Control;
  warning?: ReactNode;
}) {
  const { title, description, type, minimum, maximum } = control;
  const options = control.enum.map((each) => [each, UNATTENDED[each as keyof typeof UNATTENDED]] as const);
  const named = options.find(([each]) => each === control.default)?.[1].toLowerCase() ?? control.default;
  const usual = type === "boolean" ? (control.default ? "on" : "off") : named === "" ? null : named;
  const help = (
    <>
      {description} Default: {usual ?? "none"}.{warning}
    </>
  );
  const field = { label: title, help };
  if (type === "boolean") return <Check {...field} spot={spot.as<boolean>()} />;
  if (options.length) return <Choice {...field} spot={spot.as<string>()} options={options} />;
  if (type === "string") return <Text {...field} spot={spot.as<string>()} rows={4} />;
  return (
    <Numeral
      {...field}
      spot={spot.as<number | null>()}
      min={minimum ?? 0}
      max={maximum ?? undefined}
      whole={type === "integer"}
    />
  );
}
