// Shows a plan's view: badge, banner, progress bar and steps.
import { memo } from "react";
import type { PlanView, StepView } from "../client";
import { Icon } from "./Icon";
import { useStrings } from "./strings";

interface Props {
  plan: PlanView;
  onCancel(plan: string): void;
}

export const PlanPanel = memo(function PlanPanel({ plan, onCancel }: Props) {
  const strings = useStrings();
  const title = plan.title || strings.plan;
  const troubled = plan.stalled || plan.progress.failed > 0;
  return (
    <section className="pl-plan" aria-label={title} data-stage={plan.stage} data-troubled={troubled}>
      <div className="pl-plan-head">
        <h2>{title}</h2>
        <span className="pl-badge" data-testid="badge">
          {plan.badge}
        </span>
        <p className="pl-banner" role="status" data-testid="banner">
          {plan.banner}
        </p>
        {plan.actions.includes("cancel") && (
          <button type="button" className="pl-link" onClick={() => onCancel(plan.id)}>
            {strings.cancelPlan}
          </button>
        )}
      </div>
      <ProgressBar plan={plan} />
      {plan.steps.length > 0 && (
        // The banner speaks for the steps; announcing each of them as well would drown it.
        <ol className="pl-steps" aria-label={strings.steps} aria-live="off">
          {plan.steps.map((step) => (
            <Step key={step.id} step={step} steps={plan.steps} />
          ))}
        </ol>
      )}
      {plan.notice && <p className="pl-plan-notice">{plan.notice}</p>}
    </section>
  );
});

function ProgressBar({ plan }: { plan: PlanView }) {
  const { done, failed, skipped, total } = plan.progress;
  const indeterminate = plan.stage === "drafting";
  const share = (count: number) => ({ width: `${total && (100 * count) / total}%` });
  return (
    <div
      className="pl-progress"
      role="progressbar"
      aria-label={useStrings().progress}
      aria-valuemin={0}
      aria-valuemax={total || undefined}
      aria-valuenow={indeterminate ? undefined : done + failed + skipped}
      aria-valuetext={plan.banner}
      data-indeterminate={indeterminate}
    >
      <span className="pl-progress-worked" style={share(done + failed)} />
      <span className="pl-progress-skipped" style={share(skipped)} />
    </div>
  );
}

function Step({ step, steps }: { step: StepView; steps: StepView[] }) {
  const strings = useStrings();
  const needs = step.needs.map((need) => steps.find(({ id }) => id === need)?.title ?? need);
  return (
    <li className="pl-step" data-testid="step" data-status={step.status}>
      <Icon name={step.status} />
      <span className="pl-step-title">
        <span className="pl-unseen">{strings.status[step.status]}: </span>
        {step.title}
      </span>
      <span className="pl-step-member">{step.member}</span>
      {step.status === "pending" && needs.length > 0 && (
        <span className="pl-step-note">
          {strings.after}: {needs.join(" · ")}
        </span>
      )}
      {step.note && <span className="pl-step-note">{step.note}</span>}
    </li>
  );
}
