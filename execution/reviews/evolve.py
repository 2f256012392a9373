"""How each event changes a plan that is reviewed."""

from dataclasses import replace
from typing import Any

from execution.plans import events as shared
from execution.plans import state
from execution.plans.state import Plan
from execution.reviews import events as e


def evolve(plan: Plan, event: shared.PlanEvent | e.AnyReviewEvent) -> Plan:
    review = plan.review
    match event:
        case e.DocumentWritten():
            previous = tuple(run.step for run in plan.runs.values())
            return _review(plan, revision=review.revision + 1, document=event, previous=previous, notes={})
        case e.NoteSet():
            notes = {**review.notes, event.step: event.text}
            return _review(plan, notes={step: text for step, text in notes.items() if text})
        case e.VerdictGiven(verdict="revise"):
            drafting = replace(_mandated(plan, event), planner="planning", rejections=())
            return _review(drafting, wishes=(*review.wishes, event.text))
        case e.VerdictGiven(verdict=verdict):
            return _review(
                _mandated(plan, event), at_work=verdict != "discard", runs_cells=verdict == "execute"
            )
        case e.Resumed():
            return _review(_mandated(plan, event), at_work=True, stalled=False)
        case e.RevisionFailed():
            return _review(replace(plan, stopping=None), revision_failed=True, wishes=review.wishes[:-1])
        case e.Stalled():
            return _review(plan, at_work=False, stalled=True)
        case e.RunEnded():
            return _review(plan, at_work=False, reporting=review.runs_cells)
        case e.Told():
            return _review(plan, replied=True)
        case _:
            return state.evolve(plan, event)


def _mandated(plan: Plan, mandate: e.Mandate) -> Plan:
    return _review(replace(plan, runs_left=mandate.runs), mandate=mandate, revision_failed=False)


def _review(plan: Plan, **changes: Any) -> Plan:
    return replace(plan, review=replace(plan.review, **changes))
