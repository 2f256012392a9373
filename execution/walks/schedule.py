"""What a guided plan does next by itself. The engine advances it, one step at a time, and no model does."""

from collections.abc import Sequence
from datetime import date
from functools import partial

import orjson

from execution.core.vocabulary import Event, Work
from execution.plans import events as shared
from execution.plans import schedule
from execution.plans.reply import ending_words
from execution.plans.rules import interrupt
from execution.plans.state import Plan
from execution.walks import events as e
from execution.walks.commands import Consult
from execution.walks.position import collected, current, lacking
from execution.walks.speech import paragraphs, remarks, request
from planning.checklists.items import Value
from planning.graph.rules import Group, Test
from planning.graph.steps import GuidedStep, Step, ancestors


def settle(plan: Plan) -> Sequence[Event]:
    walk = plan.walk
    if plan.stage != "running":
        return schedule.settle(plan)
    if plan.stopping:
        if walk.call == "speak" and plan.kept_text is None:
            return []
        if plan.stopping == "plan":
            return schedule.stop(plan, "cancelled", "cancelled")
        return close_turn(plan, plan.kept_text or remarks(plan), ending_words(plan, "cancelled"))
    if walk.resting or walk.subplan or _busy(plan):
        return []
    if not walk.challenge and (moves := _advance(plan)):
        return moves
    if walk.turn and walk.turn.sequel != "speak":
        return close_turn(plan, remarks(plan), request(plan) if walk.turn.sequel == "ask" else None)
    if walk.turn and not plan.runs_left:
        return close_turn(plan, remarks(plan), request(plan))
    return []


def begin(plan: Plan) -> Sequence[Event]:
    walk, step = plan.walk, current(plan)
    if plan.stage != "running":
        return schedule.begin(plan)
    if plan.stopping or walk.resting or walk.subplan or _busy(plan) or not plan.runs_left:
        return []
    # The message that starts a plan is heard at its first guided step, which may have a use for it.
    if walk.turn and walk.turn.unheard and (step or walk.turn.number != plan.brief.turn):
        return [e.CallStarted(call="hear")]
    if step is None:
        return schedule.starts(plan, schedule.ready(plan)[:1])
    if walk.visit and walk.visit.criterion == "open" and step.done_when and _awaits_nothing(plan, step):
        return [e.CallStarted(call="check")]
    return [e.CallStarted(call="speak")] if walk.turn else []


def outstanding(plan: Plan) -> Sequence[Work]:
    if plan.walk.call and not (plan.stopping or plan.ended):
        return [Consult(plan.walk.call, plan.walk.calls)]
    return schedule.outstanding(plan)


def close_turn(plan: Plan, *texts: str | None) -> list[Event]:
    turn = plan.walk.turn
    return [*interrupt(plan), e.TurnClosed(turn=turn.number, text=paragraphs(*texts))] if turn else []


def completion(plan: Plan, step: Step) -> shared.StepSucceeded:
    values = {each.item.id: each.tick.value for owner, each in collected(plan) if owner is step}
    return shared.StepSucceeded(step=step.id, output=orjson.dumps(values).decode())


def _busy(plan: Plan) -> bool:
    return plan.walk.call is not None or any(
        run.under_way or run.status == "waiting" for run in plan.runs.values()
    )


def _awaits_nothing(plan: Plan, step: GuidedStep) -> bool:
    visit = plan.walk.visit
    return visit is not None and not lacking(plan, step) and bool(visit.confirmed or not visit.held)


def _advance(plan: Plan) -> Sequence[Event]:
    walk = plan.walk
    if skips := schedule.skips(plan) or _ruled_out(plan):
        return skips
    if step := current(plan):
        met = not step.done_when or (walk.visit and walk.visit.criterion == "met")
        return [completion(plan, step)] if met and _awaits_nothing(plan, step) else []
    for run in schedule.ready(plan)[:1]:
        if isinstance(run.step, GuidedStep) and not run.awaits_answer:
            return [e.StepEntered(step=run.step.id, held=not run.step.checklist)]
        return []
    return schedule.stop(plan, "complete", None)


def _ruled_out(plan: Plan) -> list[Event]:
    return [
        shared.StepSkipped(step=run.step.id, cause="condition")
        for run in schedule.ready(plan)
        if isinstance(rule := run.step.when, Test | Group)
        and not rule.holds(partial(_value_before, plan, run.step))
    ]


def _value_before(plan: Plan, step: Step, item: str) -> tuple[Value, date] | None:
    earlier = ancestors(step, (run.step for run in plan.runs.values()))
    keys = [(id, item) for id, run in plan.runs.items() if id in earlier and run.status == "done"]
    ticks = [plan.walk.ticks[key] for key in keys if key in plan.walk.ticks]
    return (ticks[-1].value, ticks[-1].on) if ticks else None
