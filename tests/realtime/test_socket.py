"""The websocket, against running servers."""

import json
import time
from threading import Event

import pytest
from websockets import ConnectionClosed

from tests.support.api import Socket, until
from tests.support.model_server import Reply
from tests.support.team import draft, script, step

pytestmark = pytest.mark.both_modes


def test_a_client_that_reconnects_misses_nothing_and_sees_nothing_twice(chat, model, service):
    model.script = script("small_talk", quick="Hello")
    with chat.listen() as first:
        chat.say("One")
        cursor = first.reply()["seq"]
    chat.ask("Two")
    chat.submit(step("a"), step("b", "a", do="hold"))
    until(lambda: "b" in service.steps())
    with chat.listen(after=cursor) as second:
        [running] = second.snapshot["plans"]
        assert (running["stage"], running["banner"]) == ("running", "Step 2 of 2: Do b")
        service.gate.set()
        second.reply()
    state = chat.state()
    assert first.seen("message") + second.snapshot["messages"] + second.seen("message") == state["messages"]
    assert second.seen("plan") == state["plans"]


def test_a_client_that_connects_during_a_review_sees_the_plan_to_its_end(api, model, service):
    model.script = script(draft=draft(step("a")))
    chat = api.chat("reviewed")
    chat.ask("Look it up")
    with chat.listen() as socket:
        socket.send(type="verdict", plan=socket.snapshot["plans"][0]["id"], verdict="execute", revision=1)
        socket.reply()
    assert socket.seen("plan")[-1]["stage"] == "complete"


def test_a_client_that_reconnects_all_the_time_gets_each_message_once(chat, model):
    model.script = script("small_talk", quick="Hello")
    for number in range(15):
        chat.say(f"Message {number}")
    seen = []
    while len(seen) < 30:
        with chat.listen(after=len(seen)) as socket:
            seen += socket.snapshot["messages"]
            if len(seen) < 30:
                seen.append(socket.next_of("message")["message"])
    assert seen == chat.state()["messages"]


@pytest.mark.production
def test_a_socket_that_idles_for_thirty_seconds_on_redis_still_receives(chat, model):
    model.script = script("small_talk", quick=Reply("Still here", gates={2: (heard := Event())}))
    with chat.listen() as socket:
        time.sleep(30)
        chat.say("Hello?")
        # Deltas travel through Redis alone, so this cannot be the log healing a dead subscription.
        socket.wait_for_text("Still here")
        heard.set()
        assert socket.reply()["text"] == "Still here"


@pytest.mark.parametrize("who", ["wrong token", "someone else", "no hello"])
def test_a_stranger_is_told_why_and_shut_out(chat, who):
    frame, code = {
        "wrong token": ({"type": "hello", "token": "nonsense"}, 4401),
        "someone else": ({"type": "hello", "token": chat.staff.chat().user.secret}, 4404),
        "no hello": ({"type": "message", "text": "Let me in"}, 4401),
    }[who]
    with chat.open_socket() as connection:
        socket = Socket(connection)
        socket.send(**frame)
        assert socket.next()["type"] == "error"
        with pytest.raises(ConnectionClosed) as closed:
            socket.next()
    assert closed.value.rcvd.code == code


def test_a_bad_frame_gets_an_error_and_the_socket_lives_on(chat, model, service):
    model.script = script("small_talk", quick="Hello")
    foreign, own = chat.staff.chat().submit(step("a")), chat.submit(step("a"))
    chat.replies()
    frames = [
        ("{", "malformed"),
        ("[]", "invalid"),
        ({"type": "dance\ud800"}, "invalid"),
        ({"type": "message", "text": "a\x00", "client_id": "\ud800"}, "invalid"),
        ({"type": "message", "text": "x" * 16_001}, "too_large"),
        ({"type": "cancel", "plan": foreign["id"]}, "not_found"),
        ({"type": "cancel", "id": own["id"]}, "wrong_stage"),
        ({"type": "resume", "plan": own["id"]}, "wrong_stage"),
    ]
    with chat.listen() as socket:
        for frame, code in frames:
            socket.connection.send(frame if isinstance(frame, str) else json.dumps(frame))
            assert socket.next()["code"] == code
        socket.send(type="message", text="Hi")
        assert socket.reply()["text"] == "Hello"
