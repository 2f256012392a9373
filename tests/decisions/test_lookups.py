"""A planner that hesitates over its first step is given the lookup that it forgot."""

import json

import pytest

from planning.agents.spec import AgentSpec
from planning.drafting.team import read_team_draft, team_draft_prompt
from planning.prompts.rendering import Situation
from tests.support.model_server import Reply
from tests.support.team import draft, purpose, step

SKILLS = {
    "ships": "Searches for a ship by name",
    "cargo": "Lists a ship's cargo, given its ID",
    "crew": "Lists a ship's crew, given its ID",
    "weather": "Gives the weather at sea",
}
REQUEST = "What cargo does the Northern Star carry?"
SHIP = {"name": "Northern Star", "kind": "ship"}
UNSURE = {"crew": {"crew": 0.2, "cargo": 0.15, "~": 0.001}}
FORGETFUL = draft({**step("a", member="crew"), "title": "List the cargo of Northern Star"})


@pytest.fixture
def drafted(counsel, server):
    """The members of the plan, each with what it needs."""

    async def drafted(plan=FORGETFUL, *, doubts=UNSURE, subject=SHIP, text=REQUEST, afresh=True, **team):
        manner = team.pop("ships", {})
        members = [{"name": name, "skills": [skill]} for name, skill in SKILLS.items()]
        agent = AgentSpec(slug="port", kind="team", members=[members[0] | manner, *members[1:]], **team)
        given, situation = counsel(None), Situation(agent=agent, request=text, facts={})
        server.calls.clear()
        server.script = lambda call: (
            Reply(json.dumps(plan), doubts=doubts) if purpose(call) == "draft" else subject
        )
        answer = await given.ask(team_draft_prompt(situation, []))
        graph = await read_team_draft(given, answer, situation, afresh=afresh)
        return [(each.member, *each.needs) for each in graph.steps]

    return drafted


async def test_the_name_is_looked_up_first(drafted, server):
    assert await drafted() == [("ships",), ("cargo", "lookup")]
    assert server.calls[1].schema["properties"]["name"]["enum"] == ["Northern Star"]


async def test_only_steps_about_the_name_wait_for_it(drafted):
    plan = draft(
        *FORGETFUL["steps"],
        {**step("b", member="weather"), "title": "Get the weather"},
        {**step("c", member="cargo"), "title": "Weigh the cargo of Northern Star"},
    )
    assert await drafted(plan) == [("ships",), ("cargo", "lookup"), ("weather",), ("cargo", "lookup")]


async def test_a_step_that_is_the_lookup_gets_its_member(drafted):
    plan = draft(
        {**step("a", member="crew"), "title": "Search for Northern Star"}, step("b", "a", member="cargo")
    )
    assert await drafted(plan) == [("ships",), ("cargo", "a")]


@pytest.mark.parametrize("doubts", [{}, None])
async def test_a_planner_that_shows_no_doubt_is_taken_at_its_word(drafted, server, doubts):
    assert await drafted(doubts=doubts) == [("crew",)]
    assert len(server.calls) == 1


@pytest.mark.parametrize(
    "reason",
    [
        {"afresh": False},
        {"text": "What cargo does my ship carry?"},
        {"ships": {"approval": "staff"}},
        {"ships": {"url": "https://example.com/ships"}},
        {"settings": {"max_depth": 1}},
        {"settings": {"max_steps": 1}},
        {"subject": {**SHIP, "kind": "painting"}},
        {"subject": {**SHIP, "name": "Southern Cross"}},
        {"subject": "Prose"},
        {"subject": Reply(status=500)},
    ],
    ids=str,
)
async def test_otherwise_the_plan_keeps_its_steps(drafted, reason):
    assert await drafted(**reason) == [("cargo",)]
