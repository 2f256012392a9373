"""Where a walk stands: its current step, what that still lacks, and what has been collected."""

from collections.abc import Iterator

from execution.plans.state import Plan
from execution.walks.ticks import Collected
from planning.checklists.items import Item
from planning.graph.steps import GuidedStep, Step

RESULTS_SHOWN, RESULT_SHOWN = 3, 1500
VALUES_SHOWN, VALUE_SHOWN = 40, 200


def current(plan: Plan) -> GuidedStep | None:
    step = plan.runs[plan.walk.visit.step].step if plan.walk.visit and not plan.ended else None
    return step if isinstance(step, GuidedStep) else None


def item_of(plan: Plan, step: str, item: str) -> Item:
    return next(each for each in plan.runs[step].step.checklist if each.id == item)


def lacking(plan: Plan, step: Step) -> list[Item]:
    walk = plan.walk
    return [
        item
        for item in step.checklist
        if (key := (step.id, item.id)) not in walk.ticks and key not in walk.skipped
    ]


def ticked(plan: Plan, step: Step) -> list[Collected]:
    ticks = ((item, plan.walk.ticks.get((step.id, item.id))) for item in step.checklist)
    return [Collected(item=item, tick=tick) for item, tick in ticks if tick]


def collected(plan: Plan) -> Iterator[tuple[Step, Collected]]:
    """All that counts so far. A tick on a branch that was not taken after all does not."""
    for id, run in plan.runs.items():
        if run.cause != "condition" and run.status != "pending":
            for each in (*plan.walk.gathered.get(id, ()), *ticked(plan, run.step)):
                yield run.step, each


def known(plan: Plan) -> list[tuple[str, str]]:
    """What has been collected and what members have found, labelled and bounded for a prompt."""
    results = [(step.title, output[:RESULT_SHOWN]) for step, output in plan.outputs() if step.kind == "agent"]
    values = [(each.item.label, each.tick.shown[:VALUE_SHOWN]) for _, each in collected(plan)]
    return [*results[-RESULTS_SHOWN:], *values[-VALUES_SHOWN:]]
