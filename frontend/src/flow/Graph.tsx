// Steps as a flow chart. Its libraries outweigh most pages, so load it on demand.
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
import { type ReactNode, useMemo } from "react";
import { NODE_SIZE, placeSteps } from "./layout";

export interface FlowNode {
  id: string;
  needs: string[];
  /** Animates the edges that lead to it. */
  active?: boolean;
  content: ReactNode;
}

type StepNode = Node<{ content: ReactNode }, "step">;

const NODE_TYPES = { step: Framed };
const FIT = { padding: "20px", maxZoom: 1 } as const;
// Sizes and handles are given, not measured, so that a node is never hidden while its status changes.
const HANDLES: StepNode["handles"] = [
  { type: "target", position: Position.Top, x: NODE_SIZE.width / 2, y: 0 },
  { type: "source", position: Position.Bottom, x: NODE_SIZE.width / 2, y: NODE_SIZE.height },
];

interface Props {
  nodes: FlowNode[];
  label?: string;
  /** Leaves the wheel to whatever scrolls around the chart. */
  inline?: boolean;
  onSelect?(id: string): void;
}

export function Flow({ nodes, label = "Flow chart", inline = false, onSelect }: Props) {
  const shape = JSON.stringify(nodes.map(({ id, needs }) => ({ id, needs })));
  const positions = useMemo(() => placeSteps(JSON.parse(shape)), [shape]);
  const placed = nodes.map(
    ({ id, content }, index): StepNode => ({
      id,
      type: "step",
      position: positions[index] ?? { x: 0, y: 0 },
      data: { content },
      handles: HANDLES,
      measured: NODE_SIZE,
      ...NODE_SIZE,
    }),
  );
  const edges = nodes.flatMap(({ id, needs, active }) =>
    needs.map((need) => ({
      id: JSON.stringify([need, id]),
      source: need,
      target: id,
      animated: active,
      markerEnd: { type: MarkerType.ArrowClosed },
    })),
  );
  return (
    <ReactFlow
      // Other steps are fitted anew, while progress leaves the person's view alone.
      key={shape}
      className="pl-flow"
      aria-label={label}
      nodes={placed}
      edges={edges}
      nodeTypes={NODE_TYPES}
      fitView
      fitViewOptions={FIT}
      zoomOnScroll={!inline}
      preventScrolling={!inline}
      minZoom={0.2}
      nodesDraggable={false}
      nodesConnectable={false}
      nodesFocusable={false}
      edgesFocusable={false}
      elementsSelectable={false}
      onNodeClick={(_, { id }) => onSelect?.(id)}
    >
      <Background />
      <Controls position="top-left" showInteractive={false} fitViewOptions={FIT} />
    </ReactFlow>
  );
}

function Framed({ data }: NodeProps<StepNode>) {
  return (
    <>
      <Handle type="target" position={Position.Top} isConnectable={false} />
      {data.content}
      <Handle type="source" position={Position.Bottom} isConnectable={false} />
    </>
  );
}
