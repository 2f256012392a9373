"""A storyline is validated when it is published, and a fault names its step."""

from datetime import date

import pytest

from planning.agents.spec import AgentSpec
from planning.graph.rules import Group
from planning.graph.rules import Test as ItemTest
from planning.storylines import StorylineDraft

LEVEL = {"id": "level", "label": "Level", "type": "choice", "options": ["gold", "silver"]}
ASK = {"id": "ask", "title": "Ask", "checklist": [LEVEL, {"id": "n", "label": "N", "type": "number"}]}
GOLD = {
    "id": "gold",
    "title": "Gold",
    "needs": ["ask"],
    "when": {"all": [{"item": "level", "equals": "gold"}, {"item": "n", "above": 10}]},
}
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
        ({"needs": ["gold"], "when": {"item": "n", "at_most": 10}}, "unreachable"),
        ({"needs": ["ask"], "when": {"any": [SILVER, {"item": "age", "above": 1}]}}, "uncollected_value"),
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
        ({"at_least": 7, "at_most": 7}, 7, True),
        ({"within_days": 14}, "2026-05-01", True),
        ({"older_than_days": 14}, "2026-05-01", False),
        ({"older_than_days": 14}, "2026-04-30", True),
    ],
)
def test_rules(tests, value, holds):
    assert ItemTest(item="x", **tests).holds(lambda item: (value, date(2026, 5, 15))) == holds


@pytest.mark.parametrize(("a", "b", "holds"), [(1, 0, True), (0, 1, True), (0, 0, False), (1, 9, False)])
def test_rules_combine(a, b, holds):
    rule = Group(
        any=[{"item": "a", "above": 0}, {"item": "b", "above": 0}], none=[{"item": "b", "equals": 9}]
    )
    assert rule.holds(lambda item: ({"a": a, "b": b}[item], date(2026, 5, 15))) == holds
