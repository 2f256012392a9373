"""The one judge of whether a plan may run, whoever wrote it."""

from collections.abc import Iterator, Mapping
from graphlib import CycleError, TopologicalSorter
from typing import Any

from pydantic import Field, ValidationError

from planning.agents.spec import AgentSpec
from planning.graph.steps import Graph, Step
from tenants.fields import Closed, Label
from tenants.problems import Fault, Invalid, shape_faults

OVERSIZE = frozenset({"too_many_steps", "too_deep"})
# Past the limit by this much, a plan is refused without its steps being read.
WORTH_READING = 100


class Outline(Closed):
    title: Label
    steps: list[Any] = Field(min_length=1)


def validate(plan: object, agent: AgentSpec) -> Graph:
    """Return the plan whole, or raise `Invalid` with every fault and its place."""
    faults: list[Fault] = []
    try:
        title = Outline.model_validate(plan).title
    except ValidationError as error:
        title = ""
        faults += shape_faults(error)
    written = plan.get("steps") if isinstance(plan, dict) else None
    if not isinstance(written, list):
        raise Invalid(faults)

    limit = agent.settings.max_steps
    if len(written) > limit:
        faults.append(
            Fault("too_many_steps", "steps", f"There are {len(written)} steps; the limit is {limit}.")
        )
        if len(written) > limit + WORTH_READING:
            raise Invalid(faults)

    steps: dict[int, Step] = {}
    for index, step in enumerate(written):
        try:
            steps[index] = Step.model_validate(step)
        except ValidationError as error:
            faults += shape_faults(error, ("steps", index))

    # A misshapen step still owns its id, or every step that needs it would be blamed as well.
    ids = {
        step["id"].strip() for step in written if isinstance(step, dict) and isinstance(step.get("id"), str)
    }
    faults += _reference_faults(steps, ids, [member.name for member in agent.members])
    faults += _order_faults({step.id: step.needs for step in steps.values()}, agent.settings.max_depth)
    if faults:
        raise Invalid(faults)
    return Graph(title=title, steps=tuple(steps.values()))


def _reference_faults(steps: Mapping[int, Step], ids: set[str], members: list[str]) -> Iterator[Fault]:
    seen = set()
    for index, step in steps.items():
        place = f"steps[{index}]"
        if step.id in seen:
            yield Fault("duplicate_id", f"{place}.id", f'An earlier step already has the id "{step.id}".')
        seen.add(step.id)
        if step.member not in members:
            yield Fault("unknown_member", f"{place}.member", f'The team has no member "{step.member}".')
        for need in step.needs:
            if need not in ids:
                yield Fault("unknown_step", f"{place}.needs", f'No step has the id "{need}".')


def _order_faults(needs: Mapping[str, tuple[str, ...]], max_depth: int) -> Iterator[Fault]:
    try:
        order = list(TopologicalSorter(needs).static_order())
    except CycleError as error:
        yield Fault(
            "cycle", "steps", f"These steps wait for each other in a cycle: {' -> '.join(error.args[1])}."
        )
        return
    chains: dict[str, tuple[str, ...]] = {}
    for step in filter(needs.__contains__, order):
        chains[step] = (*max((chains.get(need, ()) for need in needs[step]), key=len, default=()), step)
    longest = max(chains.values(), key=len, default=())
    if len(longest) > max_depth:
        detail = f"The chain {' -> '.join(longest)} is {len(longest)} steps long; the limit is {max_depth}."
        yield Fault("too_deep", "steps", detail)
