"""A storyline is validated when it is published, and a fault names its step."""

from datetime import date

import pytest

from planning.agents.spec import AgentSpec
from planning.graph.rules import Rule
from planning.storylines import StorylineDraft

LEVEL = {"id": "level", "label": "Level", "type": "choice", "options": ["gold", "silver"]}
ASK = {"id": "ask", "title": "Ask", "checklist": [LEVEL]}
GOLD = {"id": "gold", "title": "Gold", "needs": ["ask"], "when": {"item": "level", "equals": "gold"}}
SILVER = {"item": "level", "equals": "silver"}


def faults(**last):
    storyline = StorylineDraft(
        slug="s", title="S", steps=[ASK, GOLD, {"id": "last", "title": "Last", **last}]
    )
    return storyline.faults(AgentSpec(slug="desk", kind="guide"))


@pytest.mark.parametrize(
    ("last", "code"),
    [
        ({"needs": ["another-storylines-step"]}, "unknown_step"),
        ({"member": "another-agents-member"}, "unknown_member"),
        ({"needs": ["last"]}, "cycle"),
        ({"needs": ["ask"], "when": {"item": "age", "above": 17}}, "uncollected_value"),
        ({"when": SILVER}, "uncollected_value"),
        ({"needs": ["ask"], "when": {"item": "level", "above": 1}}, "wrong_type"),
        ({"needs": ["ask"], "when": {"item": "level", "equals": "bronze"}}, "unreachable"),
        ({"needs": ["ask"], "when": {"item": "level", "not_equals": ["gold", "silver"]}}, "unreachable"),
        ({"needs": ["gold"], "when": SILVER}, "unreachable"),
    ],
)
def test_a_fault_names_its_step(last, code):
    (fault,) = faults(**last)
    assert fault.code == code
    assert "last" in fault.detail


def test_a_step_after_a_join_may_test_for_either_branch():
    assert not faults(needs=["ask", "gold"], when=SILVER)


@pytest.mark.parametrize(
    ("tests", "value", "holds"),
    [
        ({"equals": ["Gold", "Silver"]}, "gold", True),
        ({"equals": 5}, 5.0, True),
        ({"not_equals": "gold"}, "Gold", False),
        ({"above": 17, "below": 65}, 18, True),
        ({"above": 17}, 17, False),
        ({"within_days": 14}, "2026-05-01", True),
        ({"older_than_days": 14}, "2026-05-01", False),
        ({"older_than_days": 14}, "2026-04-30", True),
    ],
)
def test_rules(tests, value, holds):
    assert Rule(item="x", **tests).holds(value, on=date(2026, 5, 15)) == holds
