"""What a command does to a notebook plan."""

from collections.abc import Sequence

from execution.core.vocabulary import Event, GiveUp, Interrupt
from execution.notebooks import commands as c
from execution.plans import commands as shared
from execution.plans import rules
from execution.plans.events import (
    CallInterrupted,
    PlanOpened,
    PlanValidated,
    StageChanged,
    StepFailed,
    StepRequeued,
    StepSkipped,
    StepStarted,
    StepSucceeded,
)
from execution.plans.state import Plan
from execution.projects.events import CellSettled, JobOutcome
from execution.reviews import events as e
from execution.reviews import rules as review
from execution.reviews.commands import AcceptDocument, GiveVerdict, ResumeBuild, ReviewCommand, SetNote
from execution.reviews.schedule import end, tell
from execution.wording import say


def open_plan(command: shared.OpenPlan) -> Sequence[Event]:
    brief, graph = command.brief, command.graph
    if graph is None:
        return rules.open_plan(command)
    ready = e.Told(
        conversation=brief.conversation, turn=brief.turn, text=say(brief.locale, "ready", title=graph.title)
    )
    return [
        PlanOpened(**vars(brief)),
        e.DocumentWritten(),
        PlanValidated(graph=graph),
        StageChanged(stage="review"),
        ready,
    ]


def decide(plan: Plan, command: c.Following | ReviewCommand | shared.PlanCommand) -> Sequence[Event]:
    match command:
        case AcceptDocument() if plan.direct:
            return [command.document, PlanValidated(graph=command.graph), *_unreviewed(plan)]
        case GiveVerdict(verdict="execute") if plan.stage == "built":
            again = [StepRequeued(step=id) for id, run in plan.runs.items() if run.over]
            return [review.given(plan, command), *again, StageChanged(stage="running")]
        case GiveVerdict(verdict="execute" | "build_only"):
            return [review.given(plan, command), StageChanged(stage="building")]
        case AcceptDocument() | SetNote() | GiveVerdict() | ResumeBuild():
            return review.decide(plan, command)
        case c.FollowStart():
            # A cell run by hand changes its node only with its result: a complete plan has nothing running.
            return [StepStarted(step=command.step)] if plan.review.at_work and not plan.ended else []
        case c.FollowResult():
            return [] if plan.stage == "cancelled" else [_node(command.step, command.result)]
        case c.FollowBuild():
            built = [StageChanged(stage="built")] if plan.stage == "building" else []
            return [*built, StageChanged(stage="running")] if built and plan.review.runs_cells else built
        case c.FollowEnd():
            return [] if plan.ended else _job_over(plan, command.outcome)
        case Interrupt():
            return [CallInterrupted()] if plan.calling else []
        case GiveUp():
            return end(plan, "failed" if plan.stage == "drafting" else "complete", "gave_up")
        case _:
            return rules.decide(plan, command)


def _unreviewed(plan: Plan) -> list[Event]:
    """With the Plan toggle off, the request itself is the go-ahead."""
    brief = plan.brief
    go = e.VerdictGiven(
        verdict="execute", revision=1, by=brief.user, conversation=brief.conversation, runs=plan.runs_left
    )
    return [go, StageChanged(stage="building")]


def _node(step: str, result: CellSettled) -> Event:
    match result.outcome:
        case "done":
            return StepSucceeded(step=step, output=result.text)
        case "needs" | "stopped" | "budget" as cause:
            return StepSkipped(step=step, cause=cause)
        case cause:
            return StepFailed(step=step, cause=cause, error=result.text)


def _job_over(plan: Plan, outcome: JobOutcome) -> list[Event]:
    locale = plan.brief.locale
    if outcome == "stalled" and plan.direct:
        return end(plan, "complete", "interrupted")
    if outcome == "stalled" or (outcome == "interrupted" and plan.stage == "building" and not plan.direct):
        return [e.Stalled(), *(StepRequeued(step=id) for id, run in plan.runs.items() if run.under_way)]
    if not plan.review.runs_cells:
        return [e.RunEnded(), tell(plan, say(locale, "built", title=plan.title))]
    return [
        *(StepSkipped(step=id, cause="stopped") for id, run in plan.runs.items() if not run.over),
        e.RunEnded(),
    ]
