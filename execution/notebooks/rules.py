"""What a command does to a notebook plan."""

from collections.abc import Sequence

from execution.core.vocabulary import Event, GiveUp, Interrupt
from execution.notebooks import commands as c
from execution.notebooks import events as e
from execution.notebooks.schedule import end, tell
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
from execution.wording import say
from planning.agents.budget import turn_budget
from tenants.problems import Fault, Invalid, StaleRevision, WrongStage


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


def decide(plan: Plan, command: c.NotebookCommand | shared.PlanCommand) -> Sequence[Event]:
    match command:
        case c.AcceptDocument():
            return [command.document, PlanValidated(graph=command.graph), *_drafted(plan, command)]
        case c.SetNote():
            _require_review(plan, command.revision)
            if command.step not in plan.runs:
                raise Invalid([Fault("unknown_step", "step", "The plan has no such step.")])
            return [e.NoteSet(step=command.step, text=command.text)]
        case c.GiveVerdict():
            return _review(plan, command)
        case c.ResumeBuild():
            if plan.ended or not plan.review.stalled:
                raise WrongStage("This plan is not stalled. Perhaps someone else has resumed it already.")
            resumed = e.Resumed(
                by=command.by, conversation=_listener(plan, command), runs=turn_budget(plan.brief.agent)
            )
            return [
                resumed,
                e.Told(conversation=resumed.conversation, turn=None, text=say(plan.brief.locale, "resuming")),
            ]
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


def _drafted(plan: Plan, accepted: c.AcceptDocument) -> list[Event]:
    if not plan.direct:
        text = say(
            plan.brief.locale, "revised" if plan.review.revision else "ready", title=accepted.graph.title
        )
        return [StageChanged(stage="review"), tell(plan, text)]
    # With the Plan toggle off, the request itself is the go-ahead.
    brief = plan.brief
    go = e.VerdictGiven(
        verdict="execute", revision=1, by=brief.user, conversation=brief.conversation, runs=plan.runs_left
    )
    return [go, StageChanged(stage="building")]


def _require_review(plan: Plan, revision: int, *, or_built: bool = False) -> None:
    if plan.stage != "review" and not (or_built and plan.stage == "built"):
        raise WrongStage(f"This plan is not in review: its stage is {plan.stage}.")
    if revision != plan.review.revision:
        # The reviewer was looking at an older draft; approving would run steps that they never saw.
        raise StaleRevision(
            f"That was for revision {revision}, but the plan is now at revision {plan.review.revision}."
        )


def _listener(plan: Plan, command: c.GiveVerdict | c.ResumeBuild) -> str:
    return command.conversation or plan.brief.conversation


def _review(plan: Plan, verdict: c.GiveVerdict) -> list[Event]:
    _require_review(plan, verdict.revision, or_built=verdict.verdict in ("execute", "discard"))
    notes = [f'About "{plan.runs[step].step.title}": {note}' for step, note in plan.review.notes.items()]
    given = e.VerdictGiven(
        verdict=verdict.verdict,
        revision=verdict.revision,
        text="\n".join(filter(None, (verdict.text, *notes))) if verdict.verdict == "revise" else "",
        by=verdict.by,
        conversation=_listener(plan, verdict),
        runs=turn_budget(plan.brief.agent),
    )
    match verdict.verdict:
        case "execute" if plan.stage == "built":
            again = [StepRequeued(step=id) for id, run in plan.runs.items() if run.over]
            return [given, *again, StageChanged(stage="running")]
        case "execute" | "build_only":
            return [given, StageChanged(stage="building")]
        case "revise":
            if not given.text:
                raise Invalid(
                    [Fault("bad_shape", "text", "Say what should change, or leave a note on a step.")]
                )
            return [given, StageChanged(stage="drafting")]
        case "discard":
            unrun = [StepSkipped(step=id, cause="stopped") for id, run in plan.runs.items() if not run.over]
            return [given, *unrun, StageChanged(stage="cancelled")]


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
