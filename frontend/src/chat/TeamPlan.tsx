// A team's plan, which the person can review or cancel.
import { memo, useState } from "react";
import type { PlanAction, PlanView } from "../client";
import { ChartToggle } from "./ChartToggle";
import { PlanButtons } from "./PlanButtons";
import { PlanPanel } from "./PlanPanel";
import { useStrings } from "./strings";

interface Props {
  plan: PlanView;
  onAct(plan: PlanView, action: PlanAction, text?: string): Promise<boolean>;
}

export const TeamPlan = memo(function TeamPlan({ plan, onAct }: Props) {
  const strings = useStrings();
  const [busy, setBusy] = useState(false);
  const verdicts = plan.actions.filter((action) => action !== "cancel");

  async function act(action: PlanAction, text?: string) {
    setBusy(true);
    const taken = await onAct(plan, action, text);
    setBusy(false);
    return taken;
  }

  const cancel = plan.actions.includes("cancel") && (
    <button type="button" className="pl-link" onClick={() => act("cancel")}>
      {strings.action.cancel}
    </button>
  );
  const footer = (
    <div className="pl-plan-footer">
      <PlanButtons actions={verdicts} revision={plan.revision} busy={busy} onAct={act} />
    </div>
  );
  const chart = plan.steps.length > 1 && <ChartToggle plan={plan} />;
  return <PlanPanel plan={plan} control={cancel} chart={chart} footer={footer} />;
});
