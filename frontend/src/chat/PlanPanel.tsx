// Shows a plan's view: badge, banner, progress bar and steps.
import type { ReactNode } from "react";
import type { PlanView } from "../client";
import { StepList } from "./StepList";
import { useStrings } from "./strings";

interface Props {
  plan: PlanView;
  /** The button beside the banner. */
  control: ReactNode;
  /** What stands above the title. */
  lead?: ReactNode;
  collapsed?: boolean;
  testId?: string;
  /** Stands in for the list of steps, below the notice. */
  children?: ReactNode;
  /** What stands right below the steps. */
  details?: ReactNode;
  /** What stands below the steps and the notice. */
  footer?: ReactNode;
}

export function PlanPanel({
  plan,
  control,
  lead,
  collapsed = false,
  testId = "plan",
  children,
  details,
  footer,
}: Props) {
  const strings = useStrings();
  const title = plan.title || strings.plan;
  const troubled = plan.stalled || plan.progress.failed > 0;
  return (
    <section
      className="pl-plan"
      aria-label={title}
      data-testid={testId}
      data-kind={plan.kind}
      data-stage={plan.stage}
      data-troubled={troubled}
    >
      {lead}
      <div className="pl-plan-head">
        <h2>{title}</h2>
        <span className="pl-badge" data-testid="badge">
          {plan.badge}
        </span>
        <p className="pl-banner" role="status" data-testid="banner">
          {plan.banner}
        </p>
        {control}
      </div>
      <ProgressBar plan={plan} />
      {!children && plan.steps.length > 0 && <StepList plan={plan} hidden={collapsed} />}
      {details}
      {plan.notice && <p className="pl-plan-notice">{plan.notice}</p>}
      {children}
      {footer}
    </section>
  );
}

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
