"""The validator, by example and against an independent oracle."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from planning.graph.validator import validate
from tenants.problems import Invalid
from tests.support.scenario import team
from tests.support.team import draft, step


def codes(plan, **limits):
    try:
        validate(plan, team(**limits))
    except Invalid as invalid:
        return {fault.code for fault in invalid.faults}
    return set()


def chain(length):
    return draft(step("s0"), *(step(f"s{number}", f"s{number - 1}") for number in range(1, length)))


@pytest.mark.parametrize(
    ("plan", "expected"),
    [
        (chain(5), set()),
        (chain(6), {"too_deep"}),
        (draft(*(step(f"s{number}") for number in range(10))), set()),
        (draft(*(step(f"s{number}") for number in range(11))), {"too_many_steps"}),
        (draft(*[None] * 5000), {"too_many_steps"}),
        (draft(step("a", "a")), {"cycle"}),
        (draft(step("b", "a"), step("a")), set()),
        (draft(), {"bad_shape"}),
        (draft(step(" ")), {"bad_shape"}),
        (draft({**step("a"), "needs": "b"}), {"bad_shape"}),
        (draft({**step("a"), "depends_on": ["b"]}), {"bad_shape"}),
        (draft({"id": "a"}, step("b", "a")), {"bad_shape"}),
        ({"steps": [step("a", member="ghost")]}, {"bad_shape", "unknown_member"}),
        (
            draft({"id": "a", "member": "ghost", "needs": ["a", "z"]}),
            {"bad_shape", "unknown_member", "unknown_step", "cycle"},
        ),
        (draft({"id": "a", "kind": "guided", "title": "A"}), {"wrong_kind"}),
        ("A plan", {"bad_shape"}),
    ],
    ids=lambda value: str(value)[-40:],
)
def test_examples(plan, expected):
    assert codes(plan) == expected


IDS = st.sampled_from("abcdefg")
steps = st.builds(
    lambda id, needs, member: step(id, *needs, member=member),
    IDS,
    st.lists(IDS, max_size=2),
    st.sampled_from(["service"] * 9 + ["ghost"]),
)


def rounds_to_finish(steps):
    """How many rounds it takes to run whatever is ready, or None if some step never is."""
    done, rounds = set(), 0
    while ready := {each["id"] for each in steps if done.issuperset(each["needs"])} - done:
        done, rounds = done | ready, rounds + 1
    return rounds if len(done) == len(steps) else None


@settings(max_examples=1500)
@given(st.lists(steps, min_size=1, max_size=6), st.integers(1, 6), st.integers(1, 3))
def test_a_plan_is_accepted_whole_exactly_when_it_can_run_within_the_limits(steps, max_steps, max_depth):
    rounds = rounds_to_finish(steps)
    staffed = all(each["member"] == "service" for each in steps)
    runnable = staffed and len(steps) <= max_steps and rounds is not None and rounds <= max_depth
    assert (codes(draft(*steps), max_steps=max_steps, max_depth=max_depth) == set()) == runnable
    if runnable:
        graph = validate(draft(*steps), team())
        assert [(each.id, set(each.needs)) for each in graph.steps] == [
            (s["id"], set(s["needs"])) for s in steps
        ]


scalars = st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=4)
keys = st.sampled_from(["title", "steps", "id", "member", "needs", "kind"]) | st.text(
    st.characters(), max_size=2
)
garbage = st.recursive(
    scalars, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=4)
)


@given(garbage | st.builds(draft, garbage, garbage))
def test_garbage_gets_faults_that_can_be_stored(plan):
    with pytest.raises(Invalid) as invalid:
        validate(plan, team())
    assert invalid.value.faults
    assert b"\0" not in str(invalid.value).encode()
