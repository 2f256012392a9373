// The flow chart of a plan's cells.
import { Icon } from "../../chat/Icon";
import { useStrings } from "../../chat/strings";
import { Flow } from "../../flow/Flow";
import { StepTags } from "./StepTags";
import type { Step } from "./steps";

interface Props {
  steps: Step[];
  selected: string | null;
  onSelect(step: string): void;
}

export function FlowChart({ steps, selected, onSelect }: Props) {
  const nodes = steps.map((step) => ({
    id: step.id,
    needs: step.needs,
    active: step.status === "running",
    content: <StepButton step={step} open={step.id === selected} />,
  }));
  return <Flow nodes={nodes} onSelect={onSelect} />;
}

function StepButton({ step, open }: { step: Step; open: boolean }) {
  const strings = useStrings();
  return (
    <button
      type="button"
      className="ws-node"
      title={step.note ?? step.title}
      aria-expanded={open}
      data-testid="node"
      data-step={step.id}
      data-status={step.status}
    >
      <Icon name={step.status} />
      <strong>
        {step.number}. {step.title}
      </strong>
      <small>{step.note ?? strings.status[step.status]}</small>
      <span className="ws-node-tags">
        <StepTags step={step} />
      </span>
    </button>
  );
}
