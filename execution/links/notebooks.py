"""The links between a notebook plan, its project and the conversations that hear of it."""

from collections.abc import Iterator
from graphlib import TopologicalSorter
from typing import Any

from execution.conversations.commands import EndTurn
from execution.conversations.machine import CONVERSATION
from execution.core.orders import Change, Order
from execution.core.vocabulary import Command
from execution.notebooks import commands as follow
from execution.plans.events import PlanOpened
from execution.plans.machine import PLAN
from execution.plans.state import Plan
from execution.projects import events as e
from execution.projects.commands import DropCommission, ListPlan, TakeCommission
from execution.projects.machine import PROJECT
from execution.projects.state import Project
from execution.reviews.events import Mandate, Told
from planning.graph.steps import CellStep


def from_plan(change: Change[Plan]) -> Iterator[Order[Any]]:
    id, plan = change.head.id, change.head.state
    project = str(plan.brief.project)
    for event, actor in zip(change.events, change.actors, strict=True):
        if isinstance(event, PlanOpened) and not plan.direct:
            yield Order(PROJECT, project, [ListPlan(id)])
        elif isinstance(event, Told):
            yield Order(CONVERSATION, event.conversation, [EndTurn(event.turn, event.text)])
        elif isinstance(event, Mandate) and plan.review.at_work:
            yield Order(PROJECT, project, [TakeCommission(_commission(id, plan), event.by, actor=actor)])
    if plan.ended and plan.review.at_work:
        yield Order(PROJECT, project, [DropCommission(id)])


def _commission(id: str, plan: Plan) -> e.Commission:
    steps = {id: run.step for id, run in plan.runs.items() if isinstance(run.step, CellStep)}
    return e.Commission(
        plan=id,
        conversation=plan.brief.conversation,
        agent=plan.brief.agent,
        request="\n".join((plan.brief.request, *plan.review.wishes)),
        steps=tuple(steps[each] for each in _in_order(steps)),
        datasets=tuple(each.id for each in plan.review.document.datasets if each.source == "huggingface"),
        runs_cells=plan.review.runs_cells,
        as_sketched=plan.direct,
        # One is kept for the report.
        runs=max(plan.runs_left - 1, 0),
        done=tuple(id for id, run in plan.runs.items() if run.status == "done"),
        lost=tuple(id for id, run in plan.runs.items() if run.lost),
    )


def _in_order(steps: dict[str, CellStep]) -> Iterator[str]:
    """As written, except that no step comes before one that it needs."""
    sorter = TopologicalSorter({id: step.needs for id, step in steps.items()})
    sorter.prepare()
    ready: set[str] = set()
    while ready := ready.union(sorter.get_ready()):
        ready.remove(first := next(id for id in steps if id in ready))
        sorter.done(first)
        yield first


def from_project(change: Change[Project]) -> Iterator[Order[Plan]]:
    head = change.before
    for event in change.events:
        before, head = head, head.after([event])
        if before.version and (news := _news(before.state, event)):
            yield Order(PLAN, news[0], [news[1]])


def _news(project: Project, event: object) -> tuple[str, Command] | None:
    match event:
        case e.BuildEnded():
            return event.plan, follow.FollowBuild()
        case e.JobEnded(plan=str(plan)) if event.outcome != "cancelled":
            return plan, follow.FollowEnd(event.outcome)
        case e.TaskStarted(kind="run") if project.jobs[0].plan and (node := _node(project, event.target)):
            return node[0], follow.FollowStart(node[1])
        case e.CellSettled() if node := _node(project, event.cell):
            return node[0], follow.FollowResult(node[1], event)
        case _:
            return None


def _node(project: Project, id: str) -> tuple[str, str] | None:
    job, cell = project.jobs[0], project.cell(id)
    if job.plan:
        return job.plan, job.steps()[id].id
    return (cell.plan, cell.step) if cell and cell.plan and cell.step else None
