"""Drafting a team's plan from its members' skills."""

from collections.abc import Sequence

from planning.agents.spec import AgentSpec
from planning.decisions.answers import TEXT, one_of
from planning.drafting.drafts import NO_NEEDS, draft_prompt, drop_placeholders, read_outline, room
from planning.graph.steps import Graph
from planning.graph.validator import validate
from planning.prompts.rendering import Situation, closed_object
from tenants.gateway.calls import Completion, Prompt
from tenants.problems import Fault


def team_draft_prompt(situation: Situation, faults: Sequence[Fault]) -> Prompt:
    ids = [f"s{number + 1}" for number in range(room(situation.agent))]
    step = closed_object(
        id=one_of(*ids),
        title=TEXT,
        member=one_of(*(member.name for member in situation.agent.members)),
        instructions=TEXT,
        needs={"type": "array", "items": one_of(NO_NEEDS, *ids)},
    )
    return draft_prompt("team_draft", situation, step, faults)


def read_team_draft(answer: Completion, agent: AgentSpec) -> Graph:
    plan, steps = read_outline(answer, agent)
    drop_placeholders(steps)
    return validate(plan, agent)
