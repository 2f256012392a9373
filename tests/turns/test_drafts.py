"""Only a valid draft runs. A bad one is retried once with its faults named, then goes to the fallback."""

import pytest

from tests.support.model_server import Reply
from tests.support.team import draft, purpose, script, step

pytestmark = pytest.mark.both_modes

ELEVEN = draft(*(step(f"s{number}") for number in range(11)))
BAD = {
    "prose": ("First I would look it up.", "not a JSON object"),
    "cycle": (draft(step("a", "b"), step("b", "a")), "in a cycle"),
    "unknown member": (draft(step("a", member="ghost")), 'no member "ghost"'),
    "eleven steps": (ELEVEN, "There are 11 steps; the limit is 10"),
    "blanks until the cap": (Reply('{"title": ' + " " * 3000, finish="length"), "token cap"),
    "refusal": (Reply("", finish="content_filter"), "declined"),
}


@pytest.fixture(scope="module")
def backed(deployment):
    return deployment.api("backed")


def drafts(model):
    return [call for call in model.calls if purpose(call) == "draft"]


@pytest.mark.parametrize(("bad", "fault"), BAD.values(), ids=BAD)
def test_bad_drafts_never_run_and_the_user_is_told(backed, model, service, bad, fault):
    model.script = script(draft=bad)
    chat = backed.chat()
    reply = chat.ask("Do it")
    assert [call.body["model"] for call in drafts(model)] == ["planning", "planning", "fallback"]
    assert [fault in call.text for call in drafts(model)] == [False, True, True]
    plan = chat.plan()
    assert (plan["stage"], plan["steps"], plan["notice"]) == ("failed", [], reply)
    assert "nothing was run" in reply.lower()
    assert ("split it" in reply) == (bad is ELEVEN)
    assert service.visits == []


def test_a_corrected_draft_runs(chat, model, service):
    model.script = script(draft=[BAD["cycle"][0], draft(step("a"))])
    assert chat.ask("Do it") == "a done"


def test_the_fallbacks_draft_runs(backed, model, service):
    model.script = script(draft=[Reply(status=500), "Prose", draft(step("a"))])
    assert backed.chat().ask("Do it") == "a done"


def test_without_a_fallback_there_are_two_drafts(chat, model):
    model.script = script(draft=ELEVEN)
    assert "split it" in chat.ask("Do it")
    assert len(drafts(model)) == 2
    assert "maxItems" not in str(drafts(model)[0].schema)


def test_a_submitted_plan_gets_every_fault_with_its_place(chat, service):
    plan = draft(step("a", "nowhere"), step("a", member="ghost"), {"id": "c"})
    problem = chat.staff.expect(422, "POST", f"/conversations/{chat.id}/plans", plan)
    assert {(fault["code"], fault["place"]) for fault in problem["faults"]} == {
        ("unknown_step", "steps[0].needs"),
        ("duplicate_id", "steps[1].id"),
        ("unknown_member", "steps[1].member"),
        ("bad_shape", "steps[2].title"),
        ("bad_shape", "steps[2].member"),
    }
    assert chat.state() == {"messages": [], "plans": [], "cards": []}
