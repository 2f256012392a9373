// A guided plan, whose steps fold away.
import { memo, useState } from "react";
import type { PlanView } from "../client";
import { Icon } from "./Icon";
import { PlanPanel } from "./PlanPanel";
import { useStrings } from "./strings";

interface Props {
  plan: PlanView;
  /** The plan that is paused for this one. */
  parent?: PlanView;
  /** Shows the steps until the person chooses otherwise. */
  roomy?: boolean;
}

export const GuidedPlan = memo(function GuidedPlan({ plan, parent, roomy = false }: Props) {
  const strings = useStrings();
  const [chosen, setChosen] = useState<boolean>();
  const expanded = chosen ?? roomy;
  const toggle = plan.steps.length > 0 && (
    <button
      type="button"
      className="pl-link pl-toggle"
      aria-expanded={expanded}
      onClick={() => setChosen(!expanded)}
    >
      {expanded ? strings.hideSteps : strings.showSteps}
      <Icon name="chevron" />
    </button>
  );
  const lead = parent && (
    <p className="pl-plan-parent" data-testid="parent">
      <Icon name="waiting" />
      {strings.partOf(parent.title || strings.plan)}
    </p>
  );
  return <PlanPanel plan={plan} control={toggle} lead={lead} collapsed={!expanded} />;
});
