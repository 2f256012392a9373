// A team's or a notebook's plan, which the person can review, resume or cancel.
import { memo, useState } from "react";
import type { PlanAction, PlanView } from "../client";
import { countNotes } from "../client/reviews";
import { ChartToggle } from "./ChartToggle";
import { PlanButtons } from "./PlanButtons";
import { PlanPanel } from "./PlanPanel";
import { Sketches } from "./Sketches";
import { useStrings } from "./strings";

interface Props {
  plan: PlanView;
  onAct(plan: PlanView, action: PlanAction, text?: string): Promise<boolean>;
}

export const SteerablePlan = memo(function SteerablePlan({ plan, onAct }: Props) {
  const strings = useStrings();
  const [busy, setBusy] = useState(false);
  const verdicts = plan.actions.filter((action) => action !== "cancel");
  const noted = plan.stage === "review" && countNotes(plan) > 0;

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
      {noted && <p>{strings.notesUnapplied}</p>}
      <PlanButtons
        actions={verdicts}
        revision={plan.revision}
        busy={busy}
        optionalHint={noted ? strings.notesAreSent : undefined}
        onAct={act}
      />
    </div>
  );
  const details = (
    <>
      {plan.document && plan.steps.length > 0 && <Sketches document={plan.document} steps={plan.steps} />}
      {plan.steps.length > 1 && <ChartToggle plan={plan} />}
    </>
  );
  return <PlanPanel plan={plan} control={cancel} details={details} footer={footer} />;
});
