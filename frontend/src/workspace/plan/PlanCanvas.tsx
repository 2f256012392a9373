// A plan's tab: its header, its document and its flow chart.
import { lazy, Suspense, useMemo, useState } from "react";
import { Obstacle } from "../../chat/Opening";
import { PlanPanel } from "../../chat/PlanPanel";
import type { CellView, PlanView } from "../../client";
import type { ProjectChat } from "../../client/project";
import { Empty, Loading } from "../states";
import type { FlowChart as Chart } from "./FlowChart";
import { PlanActions } from "./PlanActions";
import { PlanDocument } from "./PlanDocument";
import { StepDetail } from "./StepDetail";
import { stepsOf } from "./steps";

const FlowChart = lazy<typeof Chart>(() =>
  import("./FlowChart").then(
    (module) => ({ default: module.FlowChart }),
    // An upgrade of the server removes the files that an open page would ask for.
    () => ({ default: () => <Obstacle title="The chart did not load">Reload the page to see it.</Obstacle> }),
  ),
);

export function PlanCanvas({ plan, chat, cells }: { plan: PlanView; chat: ProjectChat; cells: CellView[] }) {
  const steps = useMemo(() => stepsOf(plan, cells), [plan, cells]);
  const [selected, setSelected] = useState<string | null>(null);
  const step = steps.find(({ id }) => id === selected);
  const revision = steps.length > 0 && <span className="ws-revision">Revision {plan.revision}</span>;
  return (
    <div className="ws-plan" data-testid="plan-canvas" data-stage={plan.stage}>
      <PlanPanel plan={plan} control={revision} testId="plan-header">
        <PlanActions plan={plan} chat={chat} />
      </PlanPanel>
      {steps.length > 0 ? (
        <div className="ws-plan-body">
          <div className="ws-chart">
            <Suspense fallback={<Loading />}>
              <FlowChart steps={steps} selected={selected} onSelect={setSelected} />
            </Suspense>
          </div>
          <div className="ws-plan-text">
            {step && (
              <StepDetail
                key={step.id}
                plan={plan}
                step={step}
                chat={chat}
                onClose={() => setSelected(null)}
              />
            )}
            <PlanDocument document={plan.document} steps={steps} onSelect={setSelected} />
          </div>
        </div>
      ) : plan.stage === "drafting" ? (
        <Empty icon="workflow" title="The plan is on its way">
          The agent researches first. The notebook stays untouched until you approve.
        </Empty>
      ) : (
        <Empty icon="workflow" title="This plan has no steps">
          It ended before a draft was ready. Ask again in the chat.
        </Empty>
      )}
    </div>
  );
}
