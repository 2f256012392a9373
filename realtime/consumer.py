"""The socket edge: one conversation's websocket."""

import asyncio
from contextlib import AsyncExitStack, suppress
from typing import Any
from uuid import UUID

import orjson
from channels.generic.websocket import AsyncWebsocketConsumer

from execution.access import find_conversation, find_stream
from execution.conversations import actions as conversations
from execution.conversations.answering import answer_card
from execution.log.journal import DATABASE_AWAY, Journal
from execution.plans import actions as plans
from execution.plans.commands import Cancel
from execution.reviews import actions as reviews
from execution.runtime import in_background
from realtime.following import follow, peer_of
from realtime.frames import ErrorFrame, SnapshotFrame
from realtime.hub import Hub
from realtime.outbox import Frame, Outbox, TooSlow
from realtime.register import Register
from realtime.requests import (
    CancelRequest,
    CardRequest,
    Hello,
    Request,
    ResumeRequest,
    SendMessage,
    VerdictRequest,
    parse_request,
)
from telemetry.logs import about
from telemetry.traces import span
from tenants.access.admission import admit, charge
from tenants.access.callers import Caller
from tenants.limits.nesting import shallow
from tenants.limits.rate import RateExceeded
from tenants.problems import Malformed, Problem, Unauthenticated, Unavailable, parse, read_json
from tenants.scope import as_tenant
from tenants.text import storable
from tenants.threads import in_thread

HELLO_SECONDS = 10
CLOSE_BASE = 4000
TOO_SLOW = 4408
# A socket is not read meanwhile, so one that floods is slowed down as well as refused.
PAUSE_SECONDS = 0.02


class ConversationSocket(AsyncWebsocketConsumer):
    """The hub holds this process's one channel. A channel per socket is what makes Channels slow."""

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        self._journal: Journal = scope["state"]["runtime"].journal
        self._hub: Hub = scope["state"]["hub"]
        self._register: Register = scope["state"]["register"]
        self._peer = peer_of(scope)
        self._conversation = str(scope["url_route"]["kwargs"]["id"])
        self._outbox = Outbox()
        self._caller: Caller | None = None
        self._closed = False
        self.scope, self.base_send = scope, send
        # Channels' own loop keeps a further task for each socket, and hops to a thread for each frame.
        async with AsyncExitStack() as self._stack:
            message = await self._open(receive)
            while message["type"] == "websocket.receive":
                if not (self._closed or self._outbox.ended):
                    with (
                        about(conversation=self._conversation),
                        span("socket frame", kind="SERVER", parent=""),
                    ):
                        await self._handle(message.get("text") or message.get("bytes") or "")
                message = await receive()

    async def _open(self, receive: Any) -> Any:
        """Returns the first message after the handshake."""
        await receive()
        await self.accept()
        try:
            self._stack.enter_context(self._register.connected())
            async with asyncio.timeout(HELLO_SECONDS):
                return await receive()
        except TimeoutError:
            await self._shut_out(Malformed(f"No hello came within {HELLO_SECONDS} seconds."))
        except Problem as problem:
            await self._shut_out(problem)
        return await receive()

    async def _handle(self, text: str | bytes) -> None:
        frame = None
        try:
            try:
                frame = shallow(read_json(text))
            finally:
                # Garbage counts too, and a refusal can name the frame that it refuses.
                await self._charge()
            if self._caller is None:
                await self._greet(frame)
            else:
                with as_tenant(self._caller.tenant):
                    await self._carry_out(parse_request(frame), self._caller)
        except Problem as problem:
            await self._refuse(problem, frame)
        except DATABASE_AWAY:
            await self._refuse(Unavailable("The database cannot be reached. Try again shortly."), frame)

    async def _charge(self) -> None:
        if self._caller:
            try:
                await asyncio.to_thread(charge, self._register.current(self._caller), self._peer)
            except RateExceeded:
                await asyncio.sleep(PAUSE_SECONDS)
                raise

    async def _greet(self, frame: object) -> None:
        if not isinstance(frame, dict) or frame.get("type") != "hello":
            raise Unauthenticated('The first frame must be {"type": "hello", "token": ...}.')
        hello = parse(Hello, frame)
        caller = await in_thread(admit)(hello.token, self._peer, "sockets")
        self._stack.enter_context(self._register.greeted(caller, self._peer, self._outbox.end))
        with as_tenant(caller.tenant):
            _, shown = await follow(
                self._stack, self._hub, self._outbox, caller, self._conversation, after=hello.after
            )
        self._caller = caller
        await self._stack.enter_async_context(in_background(self._deliver({"type": "snapshot", **shown})))

    async def _deliver(self, snapshot: SnapshotFrame) -> None:
        # The server raises OSError on a send to a client that has gone.
        with suppress(OSError):
            await self.send(orjson.dumps(snapshot).decode())
            del snapshot
            try:
                while True:
                    await self.send(await self._outbox.take())
            except TooSlow:
                await self.close(TOO_SLOW)
            except Problem as problem:
                # Many sockets may share it, and each raise would lengthen its traceback.
                await self._shut_out(problem.with_traceback(None))

    async def _carry_out(self, request: Request, caller: Caller) -> None:
        match request:
            case SendMessage():
                await find_conversation(self._journal, caller, self._conversation)
                await conversations.post_message(
                    self._journal, self._conversation, request, actor=caller.actor
                )
            case CancelRequest(plan=None):
                await conversations.cancel_turn(self._journal, self._conversation, actor=caller.actor)
            case CancelRequest():
                await plans.stop_plan(
                    self._journal,
                    await self._find_plan(request.plan, caller),
                    Cancel(actor=caller.actor),
                )
            case CardRequest():
                await answer_card(self._journal, self._conversation, request.card, request, caller)
            case ResumeRequest():
                await reviews.steer(
                    self._journal, await self._find_plan(request.plan, caller), reviews.resumption(caller)
                )
            case VerdictRequest():
                plan = await self._find_plan(request.plan, caller)
                await reviews.steer(self._journal, plan, reviews.verdict_of(request, caller))

    async def _find_plan(self, plan: UUID | None, caller: Caller) -> str:
        return str((await in_thread(find_stream)(caller, "plan", str(plan))).id)

    async def _refuse(self, problem: Problem, frame: object) -> None:
        if self._caller:
            self._outbox.put(Frame(_error(problem, frame)))
        else:
            await self._shut_out(problem, frame)

    async def _shut_out(self, problem: Problem, frame: object = None) -> None:
        if not self._closed:
            self._closed = True
            with suppress(OSError):
                await self.send(_error(problem, frame))
                await self.close(CLOSE_BASE + problem.status)


def _error(problem: Problem, frame: object) -> str:
    client_id = frame.get("client_id") if isinstance(frame, dict) else None
    error: ErrorFrame = {
        "type": "error",
        "code": problem.code,
        "detail": storable(str(problem)),
        "client_id": storable(client_id[:200]) if isinstance(client_id, str) else None,
    }
    return orjson.dumps(error).decode()
