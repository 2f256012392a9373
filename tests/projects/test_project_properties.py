"""Whatever reviewers, cells and workers do, a notebook plan's nodes stay true and no cell is made twice."""

from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st

from execution.core.machine import Head
from execution.core.orders import Order
from execution.plans import commands as plans
from execution.projects import commands as c
from execution.projects.machine import PROJECT
from execution.projects.schedule import needed_by
from execution.reviews import commands as review
from execution.reviews.events import DocumentWritten
from planning.agents.spec import AgentSpec
from planning.graph.validator import validate
from tenants.problems import Fault, Problem
from tests.support.world import CHAT, World

AGENT = AgentSpec(slug="analyst", kind="notebook")
STEPS = [
    {"id": "load", "code": "rows = []"},
    {"id": "chart", "sketch": "print(total)", "needs": ["sum"]},
    {"id": "sum", "sketch": "rows.append(1)\ntotal = sum(rows)"},
    {"id": "aside", "sketch": "print(1)"},
]
GRAPH = validate({"title": "Plan", "steps": [{**step, "title": step["id"]} for step in STEPS]}, AGENT)


def results(work, project):
    """The first is the one that makes progress."""
    match work:
        case plans.Draft():
            rejection = plans.RejectDraft((Fault("cycle", "", "No"),), "", True, False)
            return [review.AcceptDocument(GRAPH, DocumentWritten()), rejection]
        case plans.Compose():
            return [plans.EndComposition("Report"), plans.EndComposition(None)]
        case c.Task("write" | "repair", target, number):
            return [c.Written(f"{project.jobs[0].steps()[target].sketch} # {number}")] * 4 + [c.Written(None)]
        case c.Task("run"):
            return [c.Ran(text="Out")] * 4 + [
                c.Ran(error="No", repairable=True),
                c.Ran(error="No", kernel_lost=True),
            ]
        case c.KeepKernel():
            return [c.CloseKernel()]


def moves(world, random):
    yield CHAT, world.plan(random.choice(["notebook", "cells"]))
    yield (
        "project",
        random.choice([c.StopKernel(False), c.StopKernel(True), c.RunCells("all", None, "Someone")]),
    )
    for cell in random.sample(cells := world.heads["project"].state.cells, min(len(cells), 1)):
        yield "project", random.choice([c.EditCell(cell.id, "pass", None), c.RemoveCell(cell.id)])
    for id, head in world.heads.items():
        if head.machine.kind == "plan" and not (head.state.ended or head.state.direct):
            verdict = random.choice(["execute"] * 4 + ["build_only", "revise", "discard"])
            yield from [
                (
                    id,
                    review.GiveVerdict(
                        verdict=verdict, revision=head.state.review.revision, text="More", by="A"
                    ),
                )
            ] * 3
            yield id, random.choice([review.ResumeBuild(by="B")] * 3 + [plans.Cancel()])


def check(world):
    project = world.heads["project"].state
    assert len({cell.id for cell in project.cells}) == len(project.cells)
    for id, head in world.heads.items():
        if head.machine.kind == "plan":
            plan = head.state
            assert [job.plan for job in project.jobs].count(id) == (plan.review.at_work and not plan.ended)
            assert not plan.ended or all(run.over for run in plan.runs.values())
            assert plan.stage not in ("drafting", "review") or all(cell.plan != id for cell in project.cells)
            assert plan.review.runs_cells or plan.stage != "running"
    if (task := project.task) and task.kind == "run" and (job := project.jobs[0]).plan:
        needed = {id for id in needed_by(project, job, task.target) if project.cell(id)}
        assert not needed & set(job.lost)


@settings(max_examples=400)
@given(st.randoms(use_true_random=True))
def test_any_history_leaves_each_plan_ended_or_waiting_for_a_person(random):
    world = World(AGENT, project="project")
    world.submit(Order(PROJECT, "project", [c.CreateProject("Sales")], opens=True))
    for _ in range(random.randrange(80)):
        if not world.move_on(random, lambda _, work: results(work, world.heads["project"].state)):
            with suppress(Problem):
                world.tell(*random.choice(list(moves(world, random))))
        check(world)
    for _ in range(500):
        for stream, each in world.work()[:1]:
            world.report(stream, each, results(each, world.heads["project"].state)[0])

    assert (world.work(), world.heads["project"].state.jobs) == ([], ())
    assert sorted(reply.turn for reply in world.events("replied")) == list(range(1, world.chat.turns + 1))
    for id, head in world.heads.items():
        if head.machine.kind == "plan" and not head.state.ended:
            assert {"execute", "resume"} & set(head.view()["actions"])
        assert Head(head.machine, id).after(event for stream, event in world.log if stream == id) == head
