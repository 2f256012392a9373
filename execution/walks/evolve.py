"""How each event changes a guided plan."""

from dataclasses import replace
from typing import Any, get_args

from execution.plans import events as shared
from execution.plans import state
from execution.plans.state import Plan, Run
from execution.walks import events as e
from execution.walks.walk import Turn, Visit

SEQUELS = get_args(e.Sequel)


def evolve(plan: Plan, event: shared.PlanEvent | e.AnyWalkEvent) -> Plan:
    if isinstance(event, e.WalkEvent):
        return _evolve_walk(plan, event)
    plan, walk = state.evolve(plan, event), plan.walk
    match event:
        case shared.StepSucceeded(step=id) if walk.visit and walk.visit.step == id:
            return _walk(plan, visit=None, trail=(*walk.trail, id))
        case shared.StepSucceeded(step=id):
            return _walk(plan, fresh=(*walk.fresh, id))
        case shared.CancelRequested():
            return _walk(plan, parents_farewell=event.farewell)
        case shared.CallInterrupted():
            return _walk(plan, call=None)
        case _:
            return plan


def _evolve_walk(plan: Plan, event: e.AnyWalkEvent) -> Plan:
    walk = plan.walk
    match event:
        case e.TurnOpened():
            turn = Turn(event.turn, event.has_message, unheard=event.has_message)
            return _walk(replace(plan, runs_left=event.runs), turn=turn, resting=False, fresh=())
        case e.CallStarted():
            return _walk(replace(plan, runs_left=plan.runs_left - 1), call=event.call, calls=walk.calls + 1)
        case e.MessageHeard():
            return _turn(_walk(plan, call=None), unheard=False, asks=event.asks)
        case e.StepEntered(step=id):
            visit = Visit(id, event.held, revisit=event.held and bool(plan.runs[id].step.checklist))
            return _walk(state.with_run(plan, plan.runs[id]._replace(status="open")), visit=visit)
        case e.ItemTicked():
            key = (event.step, event.item)
            return _walk(plan, ticks={**walk.ticks, key: event.tick}, skipped=walk.skipped - {key})
        case e.ItemSkipped():
            return _walk(plan, skipped=walk.skipped | {(event.step, event.item)})
        case e.TickChallenged():
            return _walk(plan, challenge=event)
        case e.ChallengeClosed():
            return _walk(plan, challenge=None)
        case e.StepConfirmed():
            return _visit(plan, confirmed=event.means, criterion="open")
        case e.CriterionChecked():
            return _visit(_walk(plan, call=None), criterion="unmet" if event.outcome == "unmet" else "met")
        case e.StepsReopened():
            return _reopened(plan, event.steps)
        case e.Remarked():
            if walk.turn is None:
                return _walk(plan, resting=walk.resting or event.sequel != "speak")
            sequel = max(walk.turn.sequel, event.sequel, key=SEQUELS.index)
            return _turn(plan, remarks=(*walk.turn.remarks, event.text), sequel=sequel)
        case e.TurnClosed():
            rested = _walk(
                replace(plan, stopping=None, kept_text=None), turn=None, resting=True, call=None, fresh=()
            )
            return _visit(rested, voiced=True)
        case e.SubplanStarted():
            return _walk(plan, subplan=event.plan, gathered={**walk.gathered, event.step: ()})
        case e.SubplanEnded():
            gathered = {**walk.gathered, walk.visit.step: event.collected} if walk.visit else walk.gathered
            return _visit(
                _walk(plan, subplan=None, gathered=gathered), held=True, voiced=False, confirmed=None
            )


def _reopened(plan: Plan, ids: tuple[str, ...]) -> Plan:
    walk = plan.walk
    runs = {
        id: Run(run.step, run.repeatable, run.approver) if id in ids else run for id, run in plan.runs.items()
    }
    return _walk(
        replace(plan, runs=runs),
        visit=None,
        trail=tuple(id for id in walk.trail if id not in ids),
        # A member will be asked again, and its old answer must not stand in for a new one.
        ticks={key: tick for key, tick in walk.ticks.items() if key[0] not in ids or tick.source != "member"},
    )


def _walk(plan: Plan, **changes: Any) -> Plan:
    return replace(plan, walk=replace(plan.walk, **changes))


def _turn(plan: Plan, **changes: Any) -> Plan:
    return _walk(plan, turn=plan.walk.turn and replace(plan.walk.turn, **changes))


def _visit(plan: Plan, **changes: Any) -> Plan:
    return _walk(plan, visit=plan.walk.visit and replace(plan.walk.visit, **changes))
