"""What a notebook plan does by itself: drafting, and its closing report. Its project does the rest."""

from collections.abc import Sequence

from execution.core.vocabulary import Event
from execution.plans import events as shared
from execution.plans import schedule
from execution.plans.commands import PlanWork
from execution.plans.reply import missing_steps
from execution.plans.state import Plan
from execution.reviews.schedule import end, settle_draft, tell
from execution.wording import say

OUTPUT_QUOTED = 1500


def settle(plan: Plan) -> Sequence[Event]:
    if plan.ended:
        return []
    if plan.stopping:
        return end(plan, "cancelled", "cancelled")
    if plan.calling:
        return []
    if plan.stage == "drafting":
        return settle_draft(plan)
    if plan.review.reporting and not _wants_report(plan):
        return [tell(plan, _report(plan)), shared.StageChanged(stage="complete")]
    return []


def begin(plan: Plan) -> Sequence[Event]:
    if plan.stage == "drafting":
        return schedule.begin(plan)
    return [shared.CompositionStarted()] if plan.review.reporting and not (plan.ended or plan.calling) else []


def outstanding(plan: Plan) -> Sequence[PlanWork]:
    return schedule.outstanding(plan) if plan.calling else []


def _wants_report(plan: Plan) -> bool:
    return plan.composition is None and plan.runs_left > 0 and any(output for _, output in plan.outputs())


def _report(plan: Plan) -> str:
    """The count comes from the log, whatever the model writes after it."""
    done = sum(run.status == "done" for run in plan.runs.values())
    count = say(plan.brief.locale, "cells_ran", done=done, total=len(plan.runs))
    if again := [run.step.title for run in plan.runs.values() if run.attempts > 1]:
        count += " " + say(plan.brief.locale, "cells_ran_again", titles=", ".join(again))
    written = plan.composition and plan.composition.text
    quoted = [
        f"````\n{output[:OUTPUT_QUOTED].replace('````', '')}\n````" for _, output in plan.outputs() if output
    ]
    return "\n\n".join(filter(None, (count, *([written] if written else quoted[-3:]), missing_steps(plan))))
