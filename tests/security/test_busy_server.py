"""A web process that is slow or meets an error goes on admitting and dismissing the right sockets."""

import asyncio
import json
import time

from asgiref.testing import ApplicationCommunicator
from django.db import ProgrammingError

from execution.conversations.actions import cancel_turn
from execution.layers import MemoryLayer
from execution.runtime import in_background, open_runtime
from realtime.agui.endpoint import serve_run
from realtime.consumer import ConversationSocket
from realtime.hub import open_hub
from realtime.register import Register
from tenants.access.admission import Peer, admit
from tenants.access.callers import identify
from tenants.access.keys import issue_key
from tenants.access.standing import refresh
from tenants.models import ApiKey
from tests.support.runtime import converse


async def test_a_hello_that_came_in_time_is_answered_however_long_that_takes(tenant, monkeypatch):
    def slowly(*arguments):
        time.sleep(0.5)
        return admit(*arguments)

    monkeypatch.setattr("realtime.consumer.HELLO_SECONDS", 0.2)
    monkeypatch.setattr("realtime.consumer.admit", slowly)
    layer, hello = MemoryLayer(), json.dumps({"type": "hello", "token": issue_key("server")})
    async with open_runtime(layer) as runtime, open_hub(layer) as hub:
        scope = {
            "headers": [],
            "url_route": {"kwargs": {"id": await converse(runtime.journal)}},
            "state": {"runtime": runtime, "hub": hub, "register": Register(10)},
        }
        socket = ApplicationCommunicator(ConversationSocket.as_asgi(), scope)
        await socket.send_input({"type": "websocket.connect"})
        await socket.send_input({"type": "websocket.receive", "text": hello})
        await socket.receive_output(20)
        first = json.loads((await socket.receive_output(20))["text"])
        await socket.send_input({"type": "websocket.disconnect", "code": 1000})
        await socket.wait(20)
    assert first["type"] == "snapshot"


async def test_one_failed_check_does_not_end_the_watch_for_revoked_keys(tenant, monkeypatch):
    errors = [ProgrammingError("As during a migration.")]

    def failing_once(issuers):
        if errors:
            raise errors.pop()
        return refresh(issuers)

    monkeypatch.setattr("realtime.register.refresh", failing_once)
    monkeypatch.setattr("realtime.register.TRUSTED_SECONDS", 0.05)
    register, dismissals, caller = Register(10), asyncio.Queue(), identify(issue_key("server"))
    ApiKey.objects.all().delete()
    with register.greeted(caller, Peer(None, "", ""), dismissals.put_nowait):
        async with in_background(register.watch()):
            assert (await asyncio.wait_for(dismissals.get(), 20)).code == "revoked"


async def test_a_server_that_stops_says_so_to_a_run_and_leaves_its_turn_alone(tenant):
    layer, last_call = MemoryLayer(), asyncio.Event()
    body = {"threadId": "t", "runId": "r", "messages": [{"id": "1", "role": "user", "content": "Hi"}]}
    async with open_runtime(layer) as runtime, open_hub(layer) as hub:
        scope = {
            "method": "POST",
            "query_string": b"",
            "headers": [(b"authorization", f"Bearer {issue_key('server')}".encode())],
            "url_route": {"kwargs": {"id": (chat := await converse(runtime.journal))}},
            "state": {"runtime": runtime, "hub": hub, "register": Register(10), "last_call": last_call},
        }
        run = ApplicationCommunicator(serve_run, scope)
        await run.send_input({"type": "http.request", "body": json.dumps(body).encode()})
        assert (await run.receive_output(20))["status"] == 200
        last_call.set()
        sent = b""
        while piece := (await run.receive_output(20)).get("body"):
            sent += piece
        await run.wait(20)
        last = json.loads(sent.rpartition(b"data: ")[2])
        assert (last["type"], last["code"]) == ("RUN_ERROR", "unavailable")
        assert await cancel_turn(runtime.journal, chat, actor="test")
