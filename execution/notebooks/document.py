"""What users see of a notebook plan besides its steps."""

from typing import Literal

from execution.plans.shapes import Action, Document, Node, Reference
from execution.plans.state import Plan
from planning.graph.steps import CellStep, Step
from planning.research.findings import Finding


def actions(plan: Plan) -> list[Action]:
    if plan.stage == "review":
        return (
            ["execute", "build_only", "revise", "discard"]
            if plan.kind == "notebook"
            else ["execute", "revise", "discard"]
        )
    if plan.stage == "built" and not plan.review.at_work:
        return ["execute", "discard"]
    return ["resume", "cancel"] if plan.review.stalled else ["cancel"]


def document(plan: Plan) -> Document:
    review = plan.review
    before = {step.title: step for step in review.previous}
    steps = [run.step for run in plan.runs.values() if isinstance(run.step, CellStep)]
    nodes: dict[str, Node] = {
        step.id: {
            "description": step.instructions,
            "sketch": step.code or step.sketch,
            "note": review.notes.get(step.id),
            "change": _change(step, before.get(step.title)) if before else None,
        }
        for step in steps
    }
    return {
        "conversation": plan.brief.conversation,
        "summary": review.document.summary,
        "datasets": list(map(_reference, review.document.datasets)),
        "papers": list(map(_reference, review.document.papers)),
        "nodes": nodes,
        "removed": [title for title in before if all(title != step.title for step in steps)],
        "holder": review.mandate.by if review.mandate and review.at_work and not plan.ended else None,
    }


def _change(step: CellStep, before: Step | None) -> Literal["added", "changed"] | None:
    if not isinstance(before, CellStep):
        return "added"
    same = (step.instructions, step.code or step.sketch) == (
        before.instructions,
        before.code or before.sketch,
    )
    return None if same else "changed"


def _reference(finding: Finding) -> Reference:
    return {
        "id": finding.id,
        "source": finding.source,
        "title": finding.title,
        "url": finding.url,
        "description": finding.description,
    }
