"""The project's rules, gathered into one state machine."""

from execution.core.machine import Machine
from execution.projects import rules, schedule, state, view
from execution.projects.events import ProjectEvent

PROJECT = Machine(
    kind="project",
    events=ProjectEvent,
    open=rules.start,
    create=state.create,
    evolve=state.evolve,
    decide=rules.decide,
    settle=schedule.settle,
    begin=schedule.begin,
    outstanding=schedule.outstanding,
    view=view.view,
    stored_as=state.Project,
    resident=True,
)
