"""The one judge of whether a plan may run, whoever wrote it."""

from collections.abc import Iterator, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import Any, NamedTuple

from pydantic import Field, ValidationError

from planning.agents.spec import AgentSpec
from planning.graph.branches import branch_faults
from planning.graph.steps import AgentStep, CellStep, Graph, GuidedStep, Step
from tenants.fields import Closed, Label
from tenants.problems import Fault, Invalid, shape_faults

KINDS = {"team": ("agent",), "guide": ("guided", "agent"), "notebook": ("cell",)}
# Past the limit by this much, a plan is refused without its steps being read.
WORTH_READING = 100


class Outline(Closed):
    title: Label
    steps: list[Any] = Field(min_length=1)


class Links(NamedTuple):
    id: str
    needs: Sequence[str] = ()
    member: str | None = None


def validate(plan: object, agent: AgentSpec) -> Graph:
    """Return the plan whole, or raise `Invalid` with every fault and its place."""
    faults: list[Fault] = []
    try:
        title = Outline.model_validate(plan).title
    except ValidationError as error:
        title = ""
        faults += shape_faults(error, of=Outline)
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
    links: dict[int, Links] = {}
    for index, step in enumerate(written):
        try:
            steps[index] = sound = _kind_of(step, agent).model_validate(step)
            links[index] = Links(sound.id, sound.needs, sound.member if sound.kind == "agent" else None)
        except ValidationError as error:
            faults += shape_faults(error, ("steps", index), of=_kind_of(step, agent))
            # Its sound parts are still checked, so that one answer names every fault.
            misshapen = {each["loc"][0] for each in error.errors() if each["loc"]}
            if isinstance(step, dict) and "id" not in misshapen:
                kept = {key: step[key] for key in Links._fields if key in step and key not in misshapen}
                links[index] = Links(**kept)

    faults += _reference_faults(links, agent)
    # Other plans run one step at a time anyway, so a long chain costs them nothing.
    max_depth = agent.settings.max_depth if agent.kind == "team" else len(written)
    faults += _order_faults({each.id: each.needs for each in links.values()}, max_depth)
    faults += _kind_faults(steps, agent)
    if not faults and agent.kind == "guide":
        faults += branch_faults(steps)
    if faults:
        raise Invalid(faults)
    return Graph(title=title, steps=tuple(steps.values()))


def _kind_of(step: object, agent: AgentSpec) -> type[Step]:
    """Without a `kind`, a step that names no member is of the kind that its agent usually has."""
    if not isinstance(step, dict):
        return AgentStep
    kind = step.get("kind", "agent" if "member" in step else KINDS[agent.kind][0])
    return GuidedStep if kind == "guided" else CellStep if kind == "cell" else AgentStep


def _kind_faults(steps: Mapping[int, Step], agent: AgentSpec) -> Iterator[Fault]:
    for index, step in steps.items():
        if step.kind not in KINDS[agent.kind]:
            detail = f'Step "{step.id}": a {agent.kind} agent has no steps of kind "{step.kind}".'
            yield Fault("wrong_kind", f"steps[{index}]", detail)
        elif agent.kind == "team" and (step.checklist or not isinstance(step.when, str | None)):
            yield Fault(
                "wrong_kind", f"steps[{index}]", f'Step "{step.id}": only a guide has checklists and rules.'
            )


def _reference_faults(links: Mapping[int, Links], agent: AgentSpec) -> Iterator[Fault]:
    ids, members = {each.id for each in links.values()}, {member.name for member in agent.members}
    seen = set()
    for index, (id, needs, member) in links.items():
        place = f"steps[{index}]"
        if id in seen:
            yield Fault("duplicate_id", f"{place}.id", f'An earlier step already has the id "{id}".')
        seen.add(id)
        if member is not None and member not in members:
            yield Fault("unknown_member", f"{place}.member", f'Step "{id}": there is no member "{member}".')
        for need in needs:
            if need not in ids:
                yield Fault("unknown_step", f"{place}.needs", f'Step "{id}": no step has the id "{need}".')


def _order_faults(needs: Mapping[str, Sequence[str]], max_depth: int) -> Iterator[Fault]:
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
