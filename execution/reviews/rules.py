"""What a draft, a note or a verdict does to a plan in review. A go-ahead is left to each kind of plan."""

from execution.core.vocabulary import Event
from execution.plans.events import PlanValidated, StageChanged, StepSkipped
from execution.plans.state import Plan
from execution.reviews import commands as c
from execution.reviews import events as e
from execution.reviews.schedule import tell
from execution.wording import say
from planning.agents.budget import turn_budget
from tenants.problems import Fault, Invalid, StaleRevision, WrongStage


def decide(plan: Plan, command: c.ReviewCommand) -> list[Event]:
    match command:
        case c.AcceptDocument(graph, document):
            text = say(plan.brief.locale, "revised" if plan.review.revision else "ready", title=graph.title)
            return [document, PlanValidated(graph=graph), StageChanged(stage="review"), tell(plan, text)]
        case c.SetNote():
            _require_review(plan, command.revision)
            if command.step not in plan.runs:
                raise Invalid([Fault("unknown_step", "step", "The plan has no such step.")])
            return [e.NoteSet(step=command.step, text=command.text)]
        case c.GiveVerdict(verdict="revise"):
            if not (wish := given(plan, command)).text:
                detail = "Say what should change, or leave a note on a step."
                raise Invalid([Fault("bad_shape", "text", detail)])
            return [wish, StageChanged(stage="drafting")]
        case c.GiveVerdict(verdict="discard"):
            unrun = [StepSkipped(step=id, cause="stopped") for id, run in plan.runs.items() if not run.over]
            return [given(plan, command), *unrun, StageChanged(stage="cancelled")]
        case c.GiveVerdict():
            raise Invalid([Fault("bad_shape", "verdict", "This plan has no cells to build.")])
        case c.ResumeBuild():
            return _resume(plan, command)


def given(plan: Plan, verdict: c.GiveVerdict) -> e.VerdictGiven:
    """Raises unless the verdict is about the revision that now awaits one."""
    _require_review(plan, verdict.revision, or_built=verdict.verdict in ("execute", "discard"))
    notes = [f'About "{plan.runs[step].step.title}": {note}' for step, note in plan.review.notes.items()]
    return e.VerdictGiven(
        verdict=verdict.verdict,
        revision=verdict.revision,
        text="\n".join(filter(None, (verdict.text, *notes))) if verdict.verdict == "revise" else "",
        by=verdict.by,
        conversation=verdict.conversation or plan.brief.conversation,
        runs=turn_budget(plan.brief.agent),
    )


def _require_review(plan: Plan, revision: int, *, or_built: bool = False) -> None:
    if plan.stage != "review" and not (or_built and plan.stage == "built"):
        raise WrongStage(f"This plan is not in review: its stage is {plan.stage}.")
    if revision != plan.review.revision:
        # The reviewer was looking at an older draft; approving would run steps that they never saw.
        raise StaleRevision(
            f"That was for revision {revision}, but the plan is now at revision {plan.review.revision}."
        )


def _resume(plan: Plan, resume: c.ResumeBuild) -> list[Event]:
    if plan.ended or not plan.review.stalled:
        raise WrongStage("This plan is not stalled. Perhaps someone else has resumed it already.")
    listener = resume.conversation or plan.brief.conversation
    return [
        e.Resumed(by=resume.by, conversation=listener, runs=turn_budget(plan.brief.agent)),
        e.Told(conversation=listener, turn=None, text=say(plan.brief.locale, "resuming")),
    ]
