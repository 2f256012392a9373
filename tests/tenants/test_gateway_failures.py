"""Endpoints that are slow, busy, down or garbled, and the bill for each."""

import asyncio
import re
import socket
import time
import uuid

import pytest
from django.db import OperationalError

from tenants.gateway import bills
from tenants.gateway.calls import ModelError
from tenants.models import ModelCall
from tenants.sealing import seal
from tests.support.model_server import ModelServer, Reply

streamed_or_not = pytest.mark.parametrize("on_text", [None, lambda text: None], ids=["whole", "streamed"])


async def failure_of(call):
    with pytest.raises(ModelError) as caught:
        await call
    return caught.value


def billed():
    return list(ModelCall.objects.order_by("id").values_list("outcome", flat=True))


def busy(seconds, status=429):
    return Reply(status=status, headers={"Retry-After": str(seconds)})


@pytest.mark.both_modes
async def test_the_bill_is_the_usage(assign, ask, tenant):
    assign(region="eu")
    conversation = uuid.uuid4()
    usage = (await ask(conversation=str(conversation))).usage.model_dump()
    row = ModelCall.objects.values("tenant", "conversation", *usage).get()
    assert row == {"tenant": tenant.id, "conversation": conversation, **usage}


@pytest.mark.both_modes
@pytest.mark.parametrize(("written", "failures", "rows"), [(False, 1, 1), (True, 1, 1), (False, 9, 0)])
async def test_an_answer_outlives_a_failure_to_bill_it_and_is_billed_once(
    assign, ask, gateway, monkeypatch, caplog, written, failures, rows
):
    insert, errors = bills._insert, [OperationalError("The database is restarting.")] * failures

    def failing(*arguments):
        if written or not errors:
            insert(*arguments)
        if errors:
            raise errors.pop()

    assign()
    monkeypatch.setattr(bills, "_insert", failing)
    assert (await ask()).finish == "stop"
    await gateway.close()
    assert ModelCall.objects.count() == rows
    assert ("was not billed" in caplog.text) == (not rows)


@pytest.mark.parametrize(
    ("status", "failure"),
    [(400, "rejected"), (401, "rejected"), (429, "overloaded"), (500, "overloaded"), (503, "overloaded")],
)
async def test_an_error_is_not_retried_and_not_quoted(api, status, failure, assign, ask, model):
    endpoint = assign(api, sealed_key=seal("sk-private"))
    model.script = lambda call: Reply(f"sk-private cannot say {call.text}", status=status)
    error = await failure_of(ask("my passport"))
    assert (error.failure, error.usage.outcome, billed(), len(model.calls)) == (
        failure,
        failure,
        [failure],
        1,
    )
    assert str(error).startswith(f"Endpoint {endpoint.name} answered {status}")
    assert "private" not in str(error)
    assert "passport" not in str(error)
    assert (error.__cause__, error.__context__) == (None, None)


@streamed_or_not
async def test_a_short_retry_after_is_waited_out(api, on_text, assign, ask, model):
    assign(api)
    replies = iter([busy(0), Reply(status=503, headers={"Retry-After-Ms": "200"}), "At last."])
    model.script = lambda call: next(replies)
    started = time.monotonic()
    assert (await ask(on_text=on_text)).text == "At last."
    assert time.monotonic() - started >= 0.2
    assert billed() == ["overloaded", "overloaded", "stop"]


@pytest.mark.parametrize(
    ("replies", "seconds"),
    [
        ([busy(0)] * 3, 120),
        ([busy(6)], 120),
        ([busy(1), busy(5)], 120),
        ([busy(4)], 3),
        ([busy(0, 500)], 120),
    ],
    ids=["twice at most", "too long", "too long in all", "past the deadline", "not a busy status"],
)
async def test_waiting_has_limits(replies, seconds, assign, ask, model):
    assign(timeout=seconds)
    script = iter([*replies, "Too late."])
    model.script = lambda call: next(script)
    assert (await failure_of(ask())).failure == "overloaded"
    assert len(model.calls) == len(replies)


async def test_a_model_that_is_down_is_unreachable(api, assign, ask):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        assign(api, base_url=f"http://127.0.0.1:{deaf.getsockname()[1]}/v1")
        error = await failure_of(ask())
    assert (error.failure, error.transient, billed()) == ("unreachable", True, ["unreachable"])
    assert "ConnectionRefusedError" in str(error)


async def test_a_model_that_accepts_no_connection_is_given_up_after_three_seconds(assign, ask):
    with (
        socket.create_server(("127.0.0.1", 0), backlog=0) as full,
        socket.create_connection(full.getsockname()),
    ):
        assign(base_url=f"http://127.0.0.1:{full.getsockname()[1]}/v1", timeout=20)
        error = await failure_of(ask())
    assert error.failure == "unreachable"
    assert "within 3 s" in str(error)


@pytest.mark.parametrize("base_url", ["nowhere", "ftp://127.0.0.1/v1", "http://127.0.0.1:port/v1"])
async def test_a_base_url_that_is_no_address_is_named(api, base_url, assign, ask):
    assign(api, base_url=base_url)
    assert "base_url" in str(await failure_of(ask()))


@pytest.mark.parametrize(
    ("role", "limit", "reply"),
    [
        ("chat", "timeout", Reply(hang=True)),
        ("quick", "quick_timeout", Reply(hang=True)),
        ("chat", "timeout", Reply("on and " * 500, piece_delay=0.02)),
    ],
    ids=["silent", "quick", "trickling"],
)
async def test_the_whole_call_has_a_deadline(api, role, limit, reply, assign, ask, model):
    assign(api, role=role, **{limit: 0.3})
    model.script, began = lambda call: reply, time.monotonic()
    error = await failure_of(ask(role=role, on_text=lambda text: None))
    assert (error.failure, billed()) == ("timeout", ["timeout"])
    allowed = float(re.search(r"did not finish within (\S+) s", str(error))[1])
    assert allowed <= 0.3 < time.monotonic() - began + 0.05
    # The whole trickle would take twenty seconds.
    assert allowed - 0.05 < error.usage.seconds < 10


async def test_a_stream_that_ends_without_a_finish_is_an_error(api, assign, ask, model):
    assign(api)
    model.script = lambda call: Reply("Half an", finish=None)
    error = await failure_of(ask(on_text=lambda text: None))
    assert error.failure == "unreachable"
    assert "broke off" in str(error)


async def test_an_error_within_a_stream_is_worth_retrying(api, assign, ask, model):
    assign(api)
    event = (
        b'event: error\ndata: {"type": "error", "error": {"type": "overloaded_error", "message": "x"}}\n\n'
    )
    model.script = lambda call: Reply(raw=event, headers={"Content-Type": "text/event-stream"})
    assert (await failure_of(ask(on_text=lambda text: None))).failure == "overloaded"


async def test_a_prompt_past_the_models_context_is_named_and_not_sent_again(api, assign, ask, model):
    assign(api)
    model.script = lambda call: Reply("This model's maximum context length is 8192 tokens.", status=400)
    assert "longer than the model's context" in str(await failure_of(ask(temperature=0.1)))
    assert len(model.calls) == 1


async def test_a_server_that_dies_in_mid_stream_is_an_error(api, assign, ask):
    begun = asyncio.Event()
    with ModelServer(lambda call: Reply("Half an answer", hang_after=1)) as dying:
        assign(api, base_url=dying.url)
        call = asyncio.create_task(ask(on_text=lambda text: begun.set()))
        await begun.wait()
    assert (await failure_of(call)).failure == "unreachable"


@streamed_or_not
async def test_a_garbled_200_is_a_model_error(api, on_text, assign, ask, model):
    assign(api)
    bodies = [b"", b"<html>", b"\xff\xfe", b"null", b"[]", b"{}", b'{"choices": []}', b'{"content": 7}']
    bodies += [b'{"choices": [{}]}', b"data: {\n\n", b"data: 7\n\n", b"event: message_start\ndata: {}\n\n"]
    kinds = ["application/json", "text/event-stream", "text/html"]
    replies = [Reply(raw=body, headers={"Content-Type": kind}) for body in bodies for kind in kinds]
    model.script = lambda call: replies[len(model.calls) - 1]
    failures = [(await failure_of(ask(on_text=on_text))).failure for _ in replies]
    assert set(failures) <= {"rejected", "unreachable"}
    assert billed() == failures


@pytest.mark.both_modes
async def test_absurd_token_counts_still_fit_the_bill(assign, ask, model):
    assign()
    model.script = lambda call: Reply(
        raw=b"""{"id": "1", "object": "chat.completion", "created": 1, "model": "m",
        "choices": [{"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": "Hi"}}],
        "usage": {"prompt_tokens": 99999999999, "completion_tokens": 1, "total_tokens": 1}}"""
    )
    await ask()
    assert ModelCall.objects.get().input_tokens == 2**31 - 1


async def test_cancelling_hangs_up_on_the_model_and_is_billed(api, assign, ask, model):
    hung_up = []

    async def never(call):
        try:
            await asyncio.Future()
        finally:
            hung_up.append(call)

    assign(api)
    model.script = never
    call = asyncio.create_task(ask())
    await until(lambda: model.calls)
    call.cancel()
    with pytest.raises(asyncio.CancelledError):
        await call
    assert billed() == ["cancelled"]
    await until(lambda: hung_up)


async def test_cancelling_again_and_again_in_mid_stream_is_billed_once(api, assign, ask, model, gateway):
    assign(api)
    model.script = lambda call: Reply("One two three", hang_after=2)
    pieces = []
    call = asyncio.create_task(ask(on_text=pieces.append))
    await until(lambda: len(pieces) == 2)
    while call.cancel():
        await asyncio.wait([call], timeout=0)
    await gateway.close()
    assert (call.cancelled(), billed()) == (True, ["cancelled"])


@pytest.mark.parametrize("fault", [KeyError, TimeoutError])
async def test_a_readers_own_error_is_not_blamed_on_the_model(api, fault, assign, ask):
    def reader(text):
        raise fault

    assign(api)
    with pytest.raises(fault):
        await ask(on_text=reader)
    assert billed() == ["cancelled"]


async def until(condition):
    for _ in range(1000):
        if condition():
            return
        await asyncio.sleep(0.01)
    pytest.fail("Waited ten seconds in vain.")
