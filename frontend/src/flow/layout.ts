// Places a plan's steps from top to bottom, each below those that it needs.
import { Graph, layout } from "@dagrejs/dagre";

export const NODE_SIZE = { width: 220, height: 76 };

export function placeSteps(steps: { id: string; needs: string[] }[]): { x: number; y: number }[] {
  const graph = new Graph().setGraph({ rankdir: "TB", nodesep: 24, ranksep: 36 });
  // The graph keeps its nodes in plain objects, where a step named "constructor" would already exist.
  const name = (id: string) => `step ${id}`;
  for (const { id } of steps) graph.setNode(name(id), { ...NODE_SIZE });
  for (const { id, needs } of steps) for (const need of needs) graph.setEdge(name(need), name(id), {});
  layout(graph);
  return steps.map(({ id }) => {
    const { x, y } = graph.node(name(id));
    return { x: x - NODE_SIZE.width / 2, y: y - NODE_SIZE.height / 2 };
  });
}
