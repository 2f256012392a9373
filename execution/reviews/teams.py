"""A team's plan that waits in review, and then runs like any other."""

from collections.abc import Sequence

from execution.core.vocabulary import Event
from execution.plans import commands as shared
from execution.plans import rules, schedule
from execution.plans.events import PlanValidated, StageChanged, StepSkipped
from execution.plans.state import Plan
from execution.reviews import commands as c
from execution.reviews import rules as review
from execution.reviews.events import DocumentWritten
from execution.reviews.schedule import settle_draft


def decide(plan: Plan, command: c.ReviewCommand | shared.PlanCommand) -> Sequence[Event]:
    match command:
        case shared.AcceptDraft() if plan.brief.unattended and plan.settings.when_unattended != "wait":
            return [
                PlanValidated(graph=command.graph),
                *(StepSkipped(step=step.id, cause="unattended") for step in command.graph.steps),
                StageChanged(stage="cancelled", reason="unattended"),
            ]
        case shared.AcceptDraft():
            return review.decide(plan, c.AcceptDocument(command.graph, DocumentWritten()))
        case c.GiveVerdict(verdict="execute"):
            # The run is the rest of the turn that drafted it, and gets no budget of its own.
            given = review.given(plan, command).model_copy(update={"runs": plan.runs_left})
            return [given, StageChanged(stage="running")]
        case c.AcceptDocument() | c.GiveVerdict() | c.SetNote() | c.ResumeBuild():
            return review.decide(plan, command)
        case _:
            return rules.decide(plan, command)


def settle(plan: Plan) -> Sequence[Event]:
    if plan.stage == "running" or plan.stopping or not plan.review.revision:
        return schedule.settle(plan)
    return settle_draft(plan) if plan.stage == "drafting" else []


def begin(plan: Plan) -> Sequence[Event]:
    return [] if plan.stage == "review" else schedule.begin(plan)
