// The flow chart of a plan's cells. It is loaded on demand, as its libraries outweigh the rest of the page.
import "@xyflow/react/dist/style.css";
import {
  Background,
  Controls,
  Handle,
  MarkerType,
  type Node,
  type NodeProps,
  Position,
  ReactFlow,
} from "@xyflow/react";
import { useMemo } from "react";
import { Icon } from "../../chat/Icon";
import { useStrings } from "../../chat/strings";
import { NODE_SIZE, placeSteps } from "./layout";
import { StepTags } from "./StepTags";
import type { Step } from "./steps";

type StepNode = Node<{ step: Step; open: boolean }, "step">;

const NODE_TYPES = { step: StepButton };
const FIT = { padding: "20px", maxZoom: 1 } as const;
// Sizes and handles are given, not measured, so that a node is never hidden while its status changes.
const HANDLES: StepNode["handles"] = [
  { type: "target", position: Position.Top, x: NODE_SIZE.width / 2, y: 0 },
  { type: "source", position: Position.Bottom, x: NODE_SIZE.width / 2, y: NODE_SIZE.height },
];

interface Props {
  steps: Step[];
  selected: string | null;
  onSelect(step: string): void;
}

export function FlowChart({ steps, selected, onSelect }: Props) {
  const shape = JSON.stringify(steps.map(({ id, needs }) => ({ id, needs })));
  const positions = useMemo(() => placeSteps(JSON.parse(shape)), [shape]);
  const nodes = steps.map(
    (step, index): StepNode => ({
      id: step.id,
      type: "step",
      position: positions[index] ?? { x: 0, y: 0 },
      data: { step, open: step.id === selected },
      handles: HANDLES,
      measured: NODE_SIZE,
      ...NODE_SIZE,
    }),
  );
  const edges = steps.flatMap(({ id, needs, status }) =>
    needs.map((need) => ({
      id: JSON.stringify([need, id]),
      source: need,
      target: id,
      animated: status === "running",
      markerEnd: { type: MarkerType.ArrowClosed },
    })),
  );
  return (
    <ReactFlow
      // A revision with other steps is fitted anew, while progress leaves the person's view alone.
      key={shape}
      aria-label="Flow chart"
      nodes={nodes}
      edges={edges}
      nodeTypes={NODE_TYPES}
      fitView
      fitViewOptions={FIT}
      minZoom={0.2}
      nodesDraggable={false}
      nodesConnectable={false}
      nodesFocusable={false}
      edgesFocusable={false}
      elementsSelectable={false}
      onNodeClick={(_, { id }) => onSelect(id)}
    >
      <Background />
      <Controls position="top-left" showInteractive={false} fitViewOptions={FIT} />
    </ReactFlow>
  );
}

function StepButton({ data: { step, open } }: NodeProps<StepNode>) {
  const strings = useStrings();
  return (
    <>
      <Handle type="target" position={Position.Top} isConnectable={false} />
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
      <Handle type="source" position={Position.Bottom} isConnectable={false} />
    </>
  );
}
