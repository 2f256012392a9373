// The steps as a live graph, with their marks and faults.
import { use } from "react";
import { Flow } from "../../flow/Flow";
import { Faults } from "../form/fields";
import { isWithin } from "../form/spot";
import type { Step } from "./steps";

export function StepGraph({
  steps,
  chosen,
  onChoose,
}: {
  steps: Step[];
  chosen: number;
  onChoose(index: number): void;
}) {
  const faults = use(Faults);
  // By position, since a draft's ids may be wrong, and its graph must still be drawn.
  const positions = new Map(steps.map(({ id }, index) => [id, String(index)]));
  const nodes = steps.map((step, index) => {
    const own = faults.filter(({ place }) => isWithin(place, `steps[${index}]`));
    const items = step.checklist.length;
    const content = (
      <button
        key={step.id}
        type="button"
        className="ed-node"
        aria-pressed={index === chosen}
        data-faulty={own.length > 0}
        data-testid="node"
        title={own[0]?.detail}
      >
        <strong>{step.title || "Untitled step"}</strong>
        <span className="site-row">
          {own.length > 0 && (
            <span className="site-badge site-bad">
              {own.length === 1 ? "1 fault" : `${own.length} faults`}
            </span>
          )}
          {step.when !== null && <span className="site-badge">If</span>}
          {step.kind === "guided" && step.expandable && (
            <span className="site-badge site-good">Expandable</span>
          )}
          <small>{step.kind === "agent" ? step.member : `${items} ${items === 1 ? "item" : "items"}`}</small>
        </span>
      </button>
    );
    return { id: String(index), needs: step.needs.flatMap((need) => positions.get(need) ?? []), content };
  });
  return (
    <div className="ed-graph">
      <Flow nodes={nodes} onSelect={(id) => onChoose(Number(id))} />
    </div>
  );
}
