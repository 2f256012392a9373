"""Mends the draft of a planner that was unsure which members to use.

Likeness cannot tell reading from acting, so no step is given to or taken from a member that is not harmless.
"""

from collections.abc import Mapping
from contextlib import suppress

from planning.decisions.counsel import Counsel
from planning.decisions.likeness import ANY_FIT, clauses, profile
from planning.decisions.odds import CERTAIN, certainty
from planning.decisions.subject import Subject, find_subject
from planning.graph.steps import Graph
from planning.graph.validator import validate
from planning.prompts.rendering import Situation
from tenants.gateway.calls import Completion
from tenants.problems import Invalid

#: Beside a step's title, whose likeness to a member counts in full.
REQUEST_WEIGHT = 0.3
PLANNERS_WEIGHT = 0.5
#: The last step is the one that answers a request of one clause.
ANSWERING_WEIGHT = 1.5
LOOKUP = "lookup"


async def mend(
    counsel: Counsel, answer: Completion, situation: Situation, graph: Graph, *, done: int, afresh: bool
) -> Graph:
    """The first `done` steps are not the planner's. Only a plan drafted `afresh` may gain a lookup."""
    doubts = {
        step.id: sure
        for number, step in enumerate(graph.steps[done:])
        if (sure := certainty(answer, "member", number)) < CERTAIN
    }
    # The second test spares a call to the model where there is no likeness to use its answer with.
    if not (doubts and await counsel.compare([situation.request], [profile(situation.agent.members[0])])):
        return graph
    subject = await find_subject(counsel, situation) if afresh and graph.steps[0].id in doubts else None
    graph = await _recast(counsel, situation, graph, doubts, subject)
    return _with_lookup(graph, subject, situation) if subject else graph


async def _recast(
    counsel: Counsel, situation: Situation, graph: Graph, doubts: Mapping[str, float], subject: Subject | None
) -> Graph:
    """A small model describes a step far better than it picks a name from a long list."""
    agent, names = situation.agent, [member.name for member in situation.agent.members]
    doubted = [step for step in graph.steps if step.kind == "agent" and step.id in doubts]
    said = [situation.request, *(step.title for step in doubted)]
    said = [*map(subject.unnamed, said)] if subject else said
    if not (rows := await counsel.compare(said, [*map(profile, agent.members)])):
        return graph
    answering = graph.steps[-1] if len(clauses(said[0], least_words=2)) == 1 else None
    recast = {}
    for step, row in zip(doubted, rows[1:], strict=True):
        weight = ANSWERING_WEIGHT if step is answering else REQUEST_WEIGHT
        fits = {
            name: title + weight * request for name, title, request in zip(names, row, rows[0], strict=True)
        }
        fits[step.member] += PLANNERS_WEIGHT * doubts[step.id]
        if subject and step is answering and step.member != subject.finder:
            del fits[subject.finder]
        best = max(fits, key=fits.__getitem__)
        if max(row) >= ANY_FIT and agent.member(step.member).harmless and agent.member(best).harmless:
            recast[step.id] = step.model_copy(update={"member": best})
    return graph.model_copy(update={"steps": tuple(recast.get(step.id, step) for step in graph.steps)})


def _with_lookup(graph: Graph, subject: Subject, situation: Situation) -> Graph:
    """A small planner starts from a name as if it were the record that the name stands for."""
    if any(step.kind == "agent" and step.member == subject.finder for step in graph.steps):
        return graph
    task = f"Look up {subject.name}"
    steps: list[object] = [
        {"id": LOOKUP, "title": task, "instructions": f"{task}.", "member": subject.finder}
    ]
    for step in graph.steps:
        uses_it = not step.needs and (
            step is graph.steps[0] or subject.name in step.title + step.instructions
        )
        steps.append(step.model_dump() | ({"needs": [LOOKUP]} if uses_it else {}))
    # A draft that is at its limits stays as it is.
    with suppress(Invalid):
        return validate({"title": graph.title, "steps": steps}, situation.agent)
    return graph
