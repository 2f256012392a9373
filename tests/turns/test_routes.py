"""A message becomes small talk, one member's answer or a plan, and always gets one reply."""

import time
from threading import Event

import pytest

from tests.support.api import until
from tests.support.model_server import Reply
from tests.support.team import draft, purpose, routed, script, step

pytestmark = pytest.mark.both_modes


def test_the_quick_model_answers_small_talk_and_the_reply_streams(chat, model):
    gates = {2: Event(), 4: Event()}
    model.script = script("small_talk", quick=Reply("Good morning to you", gates=gates))
    with chat.listen() as socket:
        chat.say("Morning!")
        for text, gate in zip(("Good morning", "Good morning to you"), gates.values(), strict=True):
            socket.wait_for_text(text)
            gate.set()
        assert socket.reply()["text"] == "Good morning to you"
    pieces = [delta["text"] for delta in socket.seen("delta")]
    assert "".join(pieces) == "Good morning to you"
    assert len(pieces) > 1
    assert socket.seen("plan") == chat.state()["plans"] == []
    assert [purpose(call) for call in model.calls] == ["route", "quick"]


def test_one_member_answers_a_single_request_knowing_the_conversation(api, model):
    model.script = script("single", chat=["First answer", "Second answer"])
    chat = api.chat(context={"plan": "Gold"}, locale="de")
    assert [chat.ask("One"), chat.ask("Two")] == ["First answer", "Second answer"]
    call = model.calls[-1]
    assert call.stream
    assert call.lines == [("user", "One"), ("assistant", "First answer"), ("user", "Two")]
    assert all(part in call.system for part in ("Be brief.", "plan: Gold", '"de"'))
    assert chat.state()["plans"] == []


def test_a_single_request_can_go_to_an_http_member(chat, model, service):
    model.script = script("single", member="order")
    assert chat.ask("Order milk") == "answer done"
    assert [visit.body["request"] for visit in service.visits] == ["Order milk"]


def test_a_plan_is_drafted_run_and_followed_live(chat, model, service):
    plan = draft(step("a", do="hold"), step("b", "a", member="writer", do="Shorten it"))
    model.script = script(draft=plan, chat=Reply("The summary", gates={0: (written := Event())}))
    with chat.listen() as socket:
        socket.send(type="message", text="Look it up and sum it up")
        socket.wait_for_banner("Step 1 of 2: Do a")
        service.gate.set()
        socket.wait_for_banner("Step 2 of 2: Do b")
        written.set()
        assert socket.reply()["text"] == "a done\n\nThe summary"
    views = socket.seen("plan")
    assert list(dict.fromkeys(view["badge"] for view in views)) == ["Drafting plan", "Running", "Complete"]
    assert views[-1] == chat.state()["plans"][0]
    assert views[-1]["banner"] == "2 of 2 steps completed"

    route, drafting, member = model.calls
    assert route.body["temperature"] == drafting.body["temperature"] == 0.1
    assert "service: Looks things up" in drafting.text
    assert all(part in member.text for part in ("a done", "Shorten it"))
    assert not member.stream


def test_the_log_holds_each_stage_step_decision_and_usage_with_its_actor(chat, model, service):
    model.script = script(draft=draft(step("a", member="writer")), chat="Text")
    chat.ask("Write")
    events = chat.events()
    assert [event["version"] for event in events] == list(range(1, len(events) + 1))
    assert [each["data"]["stage"] for each in chat.events("stage_changed")] == [
        "drafting",
        "running",
        "complete",
    ]
    actors = [(event["type"], event["actor"]) for event in chat.events(of_plan=False) + events]
    assert {
        ("message_received", "user"),
        ("model_called", "model:quick"),
        ("routed", "model:quick"),
        ("model_called", "model:planning"),
        ("plan_validated", "model:planning"),
        ("step_started", "engine"),
        ("model_called", "model:chat"),
        ("step_succeeded", "member:writer"),
        ("replied", "engine"),
    } <= set(actors)
    assert all(event["data"]["output_tokens"] > 0 for event in chat.events("model_called"))


def test_a_composition_prompt_gets_every_output_marked_with_its_member(api, model, service):
    model.script = script(
        draft=draft(step("a"), step("b", member="writer")), chat="Prose", compose="All in one"
    )
    chat = api.chat("composer")
    assert chat.ask("Both") == "All in one"
    assert "by service:\na done" in model.calls[-1].text
    assert "by writer:\nProse" in model.calls[-1].text
    assert model.calls[-1].stream


@pytest.mark.parametrize("failure", [Reply(status=500), Reply("Half", finish="length"), Reply(" ")])
def test_outputs_are_joined_in_plan_order_when_composition_fails(api, model, service, failure):
    model.script = script(draft=draft(step("slow", do="sleep 0.2"), step("fast")), compose=failure)
    assert api.chat("composer").ask("Both") == "slow done\n\nfast done"


def test_three_messages_sent_during_a_turn_are_answered_in_order(chat, model, service):
    routes = [routed(route) for route in ("plan", "single", "single", "single")]
    model.script = script(
        routes, draft=draft(step("a", do="hold")), chat=lambda call: f"Re: {call.lines[-1][1]}"
    )
    chat.say("Start")
    until(service.steps)
    for text in ("one", "two", "three"):
        chat.say(text)
    time.sleep(0.5)
    assert len(model.calls) == 2
    service.gate.set()
    assert chat.replies(4) == ["a done", "Re: one", "Re: two", "Re: three"]
    assert [message["seq"] for message in chat.state()["messages"]] == list(range(1, 9))


def test_a_repeated_client_id_is_stored_once(chat, model):
    model.script = script("small_talk", quick="Hello")
    first = chat.say("Hi", client_id="c1")
    chat.replies()
    assert chat.say("Hi", client_id="c1") == first
    assert len(chat.state()["messages"]) == 2


@pytest.mark.parametrize("answer", ["I think a plan", routed("single", "nobody")])
def test_an_unreadable_route_is_served_by_a_plan(chat, model, service, answer):
    model.script = script([answer], draft=draft(step("a")))
    assert chat.ask("Hm") == "a done"
    assert chat.events("routed", of_plan=False)[0]["data"]["readable"] is False


@pytest.mark.parametrize("failing", ["route", "draft", "chat"])
def test_a_turn_ends_in_a_reply_when_the_model_fails(chat, model, failing):
    route = routed("plan" if failing == "draft" else "single")
    model.script = script(**{"route": route, failing: Reply(status=500)})
    assert "model is not available" in chat.ask("Anyone?")
    assert [purpose(call) for call in model.calls].count(failing) == 2


def test_a_pinned_tenant_whose_model_is_down_never_reaches_a_healthy_one(deployment, model):
    chat = deployment.api("pinned").chat()
    assert "model is not available" in chat.ask("Anyone?")
    chat.submit(step("a", member="writer"))
    assert "model was not available" in chat.replies(2)[1]
    assert model.calls == []


def test_a_team_without_members_says_so(api, model):
    assert "no members" in api.chat("empty").ask("Hello")
    assert model.calls == []


def test_nul_and_lone_surrogates_from_a_model_or_member_are_stored_cleanly(chat, model, service):
    steps = step("a", member="writer"), step("b", do='answer {"output": "x\\u0000\\ud800"}')
    model.script = script(draft=[draft({**steps[0], "title": "N\x00"}), draft(*steps)], chat="n\x00l \ud83d")
    assert chat.ask("Go") == "n\ufffdl \ufffd\n\nx\ufffd\ufffd"
    assert "U+0000" in model.calls[2].text


def test_stopping_a_reply_keeps_the_text_already_shown(chat, model):
    model.script = script("single", chat=Reply("One two three four", hang_after=2))
    with chat.listen() as socket:
        chat.say("Count")
        while not socket.next_of("delta")["text"].endswith("two"):
            pass
        socket.send(type="cancel")
        assert socket.reply()["text"] == "One two\n\nStopped before it was finished."


def test_stopping_a_turn_whose_routing_hangs_lets_the_next_one_run(chat, model):
    model.script = script([Reply(hang=True), routed("small_talk")], quick="Hello")
    chat.say("First"), chat.say("Second")
    until(lambda: model.calls)
    chat.user.expect(200, "POST", f"/conversations/{chat.id}/cancel")
    assert chat.replies(2) == ["Stopped before it was finished.", "Hello"]


def test_a_turn_whose_routing_spends_the_budget_still_gets_its_reply(api, model):
    chat = api.chat("thrifty")
    assert all("used up its budget" in chat.ask(text) for text in ("One", "Two"))
    assert [purpose(call) for call in model.calls] == ["route", "route"]


def test_an_abandoned_model_call_leaves_a_usage_event(chat, model):
    model.script = script(chat=Reply(hang=True))
    plan = chat.submit(step("a", member="writer"))
    until(lambda: model.calls)
    chat.user.expect(200, "POST", f"/plans/{plan['id']}/cancel")
    assert until(lambda: chat.events("model_called", of_plan=False))[0]["data"]["outcome"] == "cancelled"
