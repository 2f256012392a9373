"""The one state machine of plans. Each kind of plan adds its rules to those of every plan."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from execution.core.machine import Machine
from execution.core.vocabulary import Claimed, Event, ModelCalled, Work
from execution.notebooks import rules as notebook_rules
from execution.notebooks import schedule as notebook_schedule
from execution.plans import approvals, rules, schedule, state, view
from execution.plans.commands import OpenPlan
from execution.plans.events import PlanEvent, StepStarted, StepSucceeded
from execution.plans.state import Plan
from execution.reviews import evolve as review_evolve
from execution.reviews import teams
from execution.reviews.events import AnyReviewEvent
from execution.walks import evolve as walk_evolve
from execution.walks import rules as walk_rules
from execution.walks import schedule as walk_schedule
from execution.walks.events import AnyWalkEvent


@dataclass(frozen=True, kw_only=True)
class Rules:
    """The parts of a `Machine` in which the kinds of plan differ."""

    open: Callable[[OpenPlan], Sequence[Event]]
    evolve: Callable[[Plan, Any], Plan]
    decide: Callable[[Plan, Any], Sequence[Event]]
    settle: Callable[[Plan], Sequence[Event]]
    begin: Callable[[Plan], Sequence[Event]]
    outstanding: Callable[[Plan], Sequence[Work]]


TEAM = Rules(
    open=rules.open_plan,
    evolve=state.evolve,
    decide=rules.decide,
    settle=schedule.settle,
    begin=schedule.begin,
    outstanding=schedule.outstanding,
)
RULES: Mapping[str, Rules] = {
    "team": TEAM,
    "reviewed": replace(
        TEAM, evolve=review_evolve.evolve, decide=teams.decide, settle=teams.settle, begin=teams.begin
    ),
    "guided": Rules(
        open=walk_rules.open_plan,
        evolve=walk_evolve.evolve,
        decide=walk_rules.decide,
        settle=walk_schedule.settle,
        begin=walk_schedule.begin,
        outstanding=walk_schedule.outstanding,
    ),
    "notebook": Rules(
        open=notebook_rules.open_plan,
        evolve=review_evolve.evolve,
        decide=notebook_rules.decide,
        settle=notebook_schedule.settle,
        begin=notebook_schedule.begin,
        outstanding=notebook_schedule.outstanding,
    ),
}

PLAN: Machine[Plan] = Machine(
    kind="plan",
    events=PlanEvent | AnyWalkEvent | AnyReviewEvent,
    open=lambda command: RULES[command.brief.kind].open(command),
    create=state.create,
    evolve=lambda plan, event: RULES[plan.mode].evolve(plan, event),
    decide=lambda plan, command: RULES[plan.mode].decide(plan, command),
    settle=lambda plan: RULES[plan.mode].settle(plan),
    begin=lambda plan: RULES[plan.mode].begin(plan),
    outstanding=lambda plan: RULES[plan.mode].outstanding(plan),
    view=view.view,
    progress=(Claimed, StepStarted, StepSucceeded, ModelCalled),
    alarm=approvals.next_deadline,
    # A repeated call is paid for again, and this plan has no run to spare.
    worth_finishing=lambda plan: (
        plan.runs_left < plan.calling + sum(not run.over for run in plan.runs.values())
    ),
)
