"""Changing what was settled: going back a step, and correcting a tick. Neither is ever silent."""

from execution.core.vocabulary import Event
from execution.plans.state import Plan
from execution.walks import events as e
from execution.walks.position import item_of
from execution.walks.ticks import Tick
from execution.wording import say
from planning.graph.steps import ancestors


def go_back(plan: Plan) -> list[Event]:
    locale = plan.brief.locale
    if not plan.walk.trail:
        return [e.Remarked(text=say(locale, "no_earlier_step"), sequel="ask")]
    step = plan.runs[plan.walk.trail[-1]].step
    if (reopening := _reopening(plan, step.id)) is None:
        return [e.Remarked(text=say(locale, "irreversible"), sequel="ask")]
    remark = e.Remarked(text=say(locale, "went_back", title=step.title), sequel="nothing")
    return [reopening, e.StepEntered(step=step.id, held=True), remark]


def challenge(plan: Plan, step: str, item: str, tick: Tick) -> list[Event]:
    text = say(plan.brief.locale, "challenge", **_contrast(plan, step, item, tick))
    return [e.TickChallenged(step=step, item=item, tick=tick), e.Remarked(text=text, sequel="nothing")]


def keep(plan: Plan, challenged: e.TickChallenged) -> list[Event]:
    contrast = _contrast(plan, challenged.step, challenged.item, challenged.tick)
    return [e.Remarked(text=say(plan.brief.locale, "kept", **contrast))]


def correct(plan: Plan, step: str, item: str, tick: Tick) -> list[Event]:
    locale = plan.brief.locale
    events: list[Event] = [
        e.ItemTicked(step=step, item=item, tick=tick),
        e.Remarked(text=say(locale, "changed", **_contrast(plan, step, item, tick))),
    ]
    if plan.runs[step].status != "done":
        return events
    reopening = _reopening(plan, step)
    return [*events, reopening] if reopening else [e.Remarked(text=say(locale, "irreversible"))]


def _reopening(plan: Plan, step: str) -> e.StepsReopened | None:
    """None if a member that must not be called twice has already acted on what the step collected."""
    steps = [run.step for run in plan.runs.values()]
    later = [run for run in plan.runs.values() if step in ancestors(run.step, steps)]
    if any(run.attempts and (run.results or run.call or not run.repeatable) for run in later):
        return None
    left = [plan.walk.visit.step] if plan.walk.visit else []
    return e.StepsReopened(steps=tuple(dict.fromkeys((step, *(run.step.id for run in later), *left))))


def _contrast(plan: Plan, step: str, item: str, tick: Tick) -> dict[str, str]:
    return {
        "label": item_of(plan, step, item).label,
        "old": plan.walk.ticks[step, item].shown,
        "new": tick.shown,
    }
