"""The plan's rules, gathered into one state machine."""

from execution.core.machine import Machine
from execution.plans import rules, schedule, state, view
from execution.plans.events import PlanEvent

PLAN = Machine(
    kind="plan",
    events=PlanEvent,
    open=rules.open_plan,
    create=state.create,
    evolve=state.evolve,
    decide=rules.decide,
    settle=schedule.settle,
    begin=schedule.begin,
    outstanding=schedule.outstanding,
    view=view.view,
)
