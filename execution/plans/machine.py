"""The one state machine of plans. A guided plan adds the rules of its walk to those of every plan."""

from typing import Any

from execution.core.machine import Machine
from execution.plans import rules, schedule, state, view
from execution.plans.commands import OpenPlan
from execution.plans.events import PlanEvent
from execution.plans.state import Plan
from execution.walks import evolve as walk_evolve
from execution.walks import rules as walk_rules
from execution.walks import schedule as walk_schedule
from execution.walks.events import AnyWalkEvent


def _open(command: OpenPlan) -> Any:
    return (walk_rules if command.brief.route == "guided" else rules).open_plan(command)


PLAN: Machine[Plan] = Machine(
    kind="plan",
    events=PlanEvent | AnyWalkEvent,
    open=_open,
    create=state.create,
    evolve=lambda plan, event: (walk_evolve if plan.guided else state).evolve(plan, event),
    decide=lambda plan, command: (walk_rules if plan.guided else rules).decide(plan, command),
    settle=lambda plan: (walk_schedule if plan.guided else schedule).settle(plan),
    begin=lambda plan: (walk_schedule if plan.guided else schedule).begin(plan),
    outstanding=lambda plan: (walk_schedule if plan.guided else schedule).outstanding(plan),
    view=view.view,
)
