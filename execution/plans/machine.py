"""The one state machine of plans. Guided and notebook plans add their rules to those of every plan."""

from collections.abc import Mapping
from types import ModuleType

from execution.core.machine import Machine
from execution.notebooks import evolve as notebook_evolve
from execution.notebooks import rules as notebook_rules
from execution.notebooks import schedule as notebook_schedule
from execution.notebooks import teams
from execution.notebooks.events import AnyNotebookEvent
from execution.plans import approvals, rules, schedule, state, view
from execution.plans.events import PlanEvent
from execution.plans.state import Plan
from execution.walks import evolve as walk_evolve
from execution.walks import rules as walk_rules
from execution.walks import schedule as walk_schedule
from execution.walks.events import AnyWalkEvent

RULES: Mapping[str, ModuleType] = {
    "team": rules,
    "guided": walk_rules,
    "notebook": notebook_rules,
    "reviewed": teams,
}
EVOLVE: Mapping[str, ModuleType] = {
    "team": state,
    "guided": walk_evolve,
    "notebook": notebook_evolve,
    "reviewed": notebook_evolve,
}
SCHEDULE: Mapping[str, ModuleType] = {
    "team": schedule,
    "guided": walk_schedule,
    "notebook": notebook_schedule,
    "reviewed": teams,
}

PLAN: Machine[Plan] = Machine(
    kind="plan",
    events=PlanEvent | AnyWalkEvent | AnyNotebookEvent,
    open=lambda command: RULES[command.brief.kind].open_plan(command),
    create=state.create,
    evolve=lambda plan, event: EVOLVE[plan.mode].evolve(plan, event),
    decide=lambda plan, command: RULES[plan.mode].decide(plan, command),
    settle=lambda plan: SCHEDULE[plan.mode].settle(plan),
    begin=lambda plan: SCHEDULE[plan.mode].begin(plan),
    outstanding=lambda plan: SCHEDULE[plan.mode].outstanding(plan),
    view=view.view,
    alarm=approvals.next_deadline,
    # A repeated call is paid for again, and this plan has no run to spare.
    worth_finishing=lambda plan: (
        plan.runs_left < plan.calling + sum(not run.over for run in plan.runs.values())
    ),
)
