"""What a reviewed plan does when it has no valid draft, and whom it tells."""

from execution.core.vocabulary import Event
from execution.plans import events as shared
from execution.plans import schedule
from execution.plans.reply import ending_words
from execution.plans.shapes import Stage
from execution.plans.state import Plan
from execution.reviews import events as e
from execution.wording import say


def settle_draft(plan: Plan) -> list[Event]:
    """A revision that cannot be made leaves the plan in review, as it was."""
    if plan.calling or (plan.planner and plan.runs_left):
        return []
    if not plan.review.revision:
        return end(plan, "failed", schedule.why_no_draft(plan))
    return [
        e.RevisionFailed(),
        shared.StageChanged(stage="review"),
        tell(plan, say(plan.brief.locale, "revision_failed")),
    ]


def tell(plan: Plan, text: str) -> e.Told:
    review, brief = plan.review, plan.brief
    if not review.replied:
        return e.Told(conversation=brief.conversation, turn=brief.turn, text=text)
    return e.Told(
        conversation=review.mandate.conversation if review.mandate else brief.conversation,
        turn=None,
        text=text,
    )


def end(plan: Plan, stage: Stage, reason: shared.Ending) -> list[Event]:
    return [tell(plan, ending_words(plan, reason)), *schedule.stop(plan, stage, reason)]
