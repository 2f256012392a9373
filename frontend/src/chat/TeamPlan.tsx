// A team's plan, which the person can cancel.
import { memo } from "react";
import type { PlanView } from "../client";
import { PlanPanel } from "./PlanPanel";
import { useStrings } from "./strings";

interface Props {
  plan: PlanView;
  onCancel(plan: string): void;
}

export const TeamPlan = memo(function TeamPlan({ plan, onCancel }: Props) {
  const strings = useStrings();
  const cancel = plan.actions.includes("cancel") && (
    <button type="button" className="pl-link" onClick={() => onCancel(plan.id)}>
      {strings.cancelPlan}
    </button>
  );
  return <PlanPanel plan={plan} control={cancel} />;
});
