"""Drafting a team's plan from its members' skills."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from planning.decisions.answers import TEXT, one_of
from planning.decisions.counsel import Counsel
from planning.drafting.casting import mend
from planning.drafting.drafts import NO_NEEDS, draft_prompt, drop_placeholders, read_outline, room
from planning.drafting.ending import conclude_draft
from planning.graph.steps import Graph, Step
from planning.graph.validator import validate
from planning.prompts.rendering import Situation, closed_object
from tenants.gateway.calls import Completion, Prompt
from tenants.problems import Fault, Invalid


def team_draft_prompt(
    situation: Situation,
    faults: Sequence[Fault],
    *,
    done: Sequence[Step] = (),
    undone: Sequence[Step] = (),
    wishes: Sequence[str] = (),
) -> Prompt:
    """A re-plan is told the titles of what is `done`, never an output: a member must not steer the plan."""
    settings, kept = situation.agent.settings, [step.id for step in done]
    ids = [id for number in range(room(situation.agent) + len(kept)) if (id := f"s{number + 1}") not in kept]
    questions = {"when": settings.draft_conditions, "until": settings.max_passes > 1}
    step = closed_object(
        id=one_of(*ids),
        title=TEXT,
        instructions=TEXT,
        needs={"type": "array", "items": one_of(NO_NEEDS, *kept, *ids)},
        member=one_of(*(member.name for member in situation.agent.members)),
        **{name: TEXT for name, asked in questions.items() if asked},
    )
    prompt = draft_prompt(
        "team_draft",
        situation,
        step,
        faults,
        first={"approach": TEXT},
        done=done,
        undone=undone,
        wishes=wishes,
    )
    return replace(prompt, probabilities=True, conclude=partial(conclude_draft, room=room(situation.agent)))


async def read_team_draft(
    counsel: Counsel,
    answer: Completion,
    situation: Situation,
    *,
    done: Sequence[Step] = (),
    afresh: bool = True,
) -> Graph:
    """The whole plan: what is `done`, and then the draft. A re-plan or a revision is not drafted `afresh`."""
    agent = situation.agent
    plan, steps = read_outline(answer, agent)
    plan.pop("approach", None)
    drop_placeholders(steps)
    for step in steps:
        for name in ("when", "until"):
            if step.get(name) == "":
                del step[name]
    if done and steps:
        ids = {step.id for step in done}
        kept = [{**step.model_dump(), "needs": [need for need in step.needs if need in ids]} for step in done]
        plan["steps"] = [*kept, *plan["steps"]]
    graph = validate(plan, agent)
    acted = {step.member for step in done if step.kind == "agent" and agent.member(step.member).may_act}
    if again := [step for step in graph.steps[len(done) :] if step.kind == "agent" and step.member in acted]:
        detail = f'"{again[0].member}" has already acted in this plan, and must not be called again.'
        raise Invalid([Fault("acts_twice", "steps", detail)])
    return await mend(counsel, answer, situation, graph, done=len(done), afresh=afresh)
