// Marks a step that the last revision touched, or that carries a note.
import type { Step } from "./steps";

export function StepTags({ step: { node } }: { step: Step }) {
  return (
    <>
      {node?.change && <span className="ws-tag">{node.change === "added" ? "Added" : "Changed"}</span>}
      {node?.note && <span className="ws-tag ws-noted">Noted</span>}
    </>
  );
}
