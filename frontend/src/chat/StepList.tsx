// Lists a plan's steps, each with its status and checklist.
import type { PlanView, StepView } from "../client";
import { Checklist } from "./Checklist";
import { Icon } from "./Icon";
import { useStrings } from "./strings";

export function StepList({ plan, hidden }: { plan: PlanView; hidden: boolean }) {
  const strings = useStrings();
  return (
    // The banner speaks for the steps; announcing each of them as well would drown it.
    <ol className="pl-steps" aria-label={strings.steps} aria-live="off" hidden={hidden}>
      {plan.steps.map((step) => (
        <Step key={step.id} step={step} plan={plan} />
      ))}
    </ol>
  );
}

function Step({ step, plan: { kind, steps } }: { step: StepView; plan: PlanView }) {
  const strings = useStrings();
  const needs = step.needs.map((need) => steps.find(({ id }) => id === need)?.title ?? need);
  // A spinner would tell the person to wait, when the step is waiting for them.
  const status = step.status === "running" && step.member === null ? "current" : step.status;
  // A guided step waits for the plan inside it, and a team's step only ever for an approval.
  const spoken = kind === "team" && status === "waiting" ? strings.awaitingApproval : strings.status[status];
  const reached = step.status !== "pending" && step.status !== "skipped";
  const items = step.checklist.filter(({ done }) => reached || done);
  return (
    <li className="pl-step" data-testid="step" data-status={step.status}>
      <Icon name={status} />
      <span className="pl-step-title">
        <span className="pl-unseen">{spoken}: </span>
        {step.title}
      </span>
      <span className="pl-step-member">{step.member}</span>
      {kind === "team" && step.status === "pending" && needs.length > 0 && (
        <span className="pl-step-note">
          {strings.after}: {needs.join(" · ")}
        </span>
      )}
      {step.note && <span className="pl-step-note">{step.note}</span>}
      {items.length > 0 && <Checklist items={items} />}
    </li>
  );
}
