"""The AG-UI edge: one run as server-sent events. It lives on the event loop, and holds no thread."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from contextlib import AsyncExitStack, suppress
from typing import Any
from urllib.parse import parse_qsl

import orjson
from channels.db import DatabaseSyncToAsync

from execution.access import find_conversation
from execution.conversations.actions import post_message
from execution.conversations.machine import CONVERSATION
from execution.conversations.shapes import Message
from execution.log.journal import DATABASE_AWAY
from execution.models import Stream
from execution.runtime import Runtime, in_background
from realtime.agui.answers import Answers
from realtime.agui.ending import LIVE, ending_since
from realtime.agui.interrupts import Json, is_for_user
from realtime.agui.projection import Projection
from realtime.agui.requests import RunAgentInput, RunQuery, ThreadQuery
from realtime.agui.stopping import stop_work
from realtime.agui.threads import conversation_of_thread
from realtime.following import follow, peer_of
from realtime.outbox import Outbox, TooSlow
from telemetry.logs import about
from telemetry.traces import span
from tenants.access.admission import admit, bearer_in
from tenants.access.callers import Caller
from tenants.limits.nesting import shallow
from tenants.problems import Problem, Unavailable, parse, read_json
from tenants.rest.errors import send_problem
from tenants.scope import as_tenant
from tenants.text import storable
from tenants.threads import in_thread

PROTOCOL_VERSION = "1.0"
HEADERS = [
    (b"content-type", b"text/event-stream"),
    (b"cache-control", b"no-store"),
    (b"x-content-type-options", b"nosniff"),
    (b"x-accel-buffering", b"no"),
]
# The log is asked whether the run is over once its frames pause, and then less and less often.
FIRST_LOOK_SECONDS, LAST_LOOK_SECONDS = 0.03, 2.0
# Keeps proxies from closing a quiet run.
COMMENT = b":\n\n"


class WrongMethod(Problem):
    status, code = 405, "method_not_allowed"


class ClientGone(Exception):
    pass


async def serve_run(scope: dict[str, Any], receive: Any, send: Any) -> None:
    async with AsyncExitStack() as stack:
        run = Run(scope, stack)
        try:
            with span("ag-ui run", kind="SERVER", parent=""):
                opening = await run.begin((await receive())["body"])
        except Problem as problem:
            await send_problem(send, problem)
            return
        except DATABASE_AWAY:
            await send_problem(send, Unavailable("The database cannot be reached. Try again shortly."))
            return
        await stack.enter_async_context(in_background(run.notice_leaving(receive)))
        await stack.enter_async_context(in_background(run.notice_stopping()))
        await send({"type": "http.response.start", "status": 200, "headers": HEADERS})
        await send({"type": "http.response.body", "body": _encoded(opening), "more_body": True})
        async for piece in run.pieces():
            await send({"type": "http.response.body", "body": piece, "more_body": True})
        await send({"type": "http.response.body"})


class Run:
    _start: Stream
    _projection: Projection

    def __init__(self, scope: dict[str, Any], stack: AsyncExitStack) -> None:
        self._scope, self._stack = scope, stack
        self._runtime: Runtime = scope["state"]["runtime"]
        self._peer = peer_of(scope)
        self._query = dict(parse_qsl(scope["query_string"].decode("latin-1")))
        self._outbox = Outbox()
        #: The turn that this run began, if it brought a message.
        self._turn: int | None = None

    async def begin(self, body: bytes) -> list[Json]:
        """All that can be refused with an HTTP status. Returns the first events."""
        if self._scope["method"] != "POST":
            raise WrongMethod("A run is started with POST.")
        caller = await self._admit()
        self._actor, self._on_close = caller.actor, parse(RunQuery, self._query).on_close
        wanted = parse(RunAgentInput, shallow(read_json(body)))
        self._ids = {"threadId": wanted.thread_id, "runId": wanted.run_id}
        said = wanted.last_said()
        conversation = await self._conversation(caller, wanted.thread_id)
        self._stack.enter_context(about(conversation=conversation))
        hub, journal = self._scope["state"]["hub"], self._runtime.journal
        self._start, shown = await follow(self._stack, hub, self._outbox, caller, conversation)
        self._projection = Projection(shown)
        self._under_way = [plan["id"] for plan in shown["plans"] if plan["stage"] in LIVE]
        answers = Answers(journal, conversation, shown["cards"], caller)
        unused = await answers.give(wanted.resume or ())
        self._answered = answers.any_given
        if said and not self._projection.has(str(said.client_id)):
            await find_conversation(journal, caller, conversation)
            accepted = await post_message(journal, conversation, said, actor=caller.actor)
            self._turn = accepted.turn
            message: Message = {
                "seq": accepted.seq,
                "turn": accepted.turn,
                "role": "user",
                "text": said.text,
                "client_id": said.client_id,
            }
            # The client has it already, and would drop it if the snapshot lacked it.
            list(self._projection.events({"type": "message", "message": message}))
        started = {"type": "RUN_STARTED", **self._ids, "protocolVersion": PROTOCOL_VERSION}
        return [
            {**started, "metadata": {"conversation": conversation}},
            self._projection.snapshot(),
            *({"type": "CUSTOM", "name": "answer_unused", "value": {"interruptId": id}} for id in unused),
        ]

    async def notice_leaving(self, receive: Any) -> None:
        await receive()
        self._outbox.end(ClientGone())

    async def notice_stopping(self) -> None:
        await self._scope["state"]["last_call"].wait()
        self._outbox.end(Unavailable("This server is stopping, and the work goes on. Run again to catch up."))

    async def pieces(self) -> AsyncIterator[bytes]:
        try:
            async for events in self._until_the_end():
                yield _encoded(events) or COMMENT
        except ClientGone:
            # Nobody is left to be told of a refusal.
            with suppress(Problem, *DATABASE_AWAY):
                if await self._closing_means_stop():
                    await stop_work(self._runtime.journal, str(self._start.id), actor=self._actor)
        except TooSlow:
            yield _error("too_slow", "You fell too far behind. Run again to catch up.")
        except Problem as problem:
            yield _error(problem.code, storable(str(problem)))

    async def _closing_means_stop(self) -> bool:
        if self._on_close:
            return self._on_close == "stop"
        chat = (await self._runtime.journal.head(CONVERSATION, str(self._start.id))).state
        # Stop ends the oldest open turn, which may have begun elsewhere.
        oldest = min((*chat.waiting, *chat.plans.values()), default=self._turn)
        its_own = self._answered or (self._turn is not None and oldest == self._turn)
        # Staff can take hours to answer, and nobody keeps a page open for that.
        return its_own and all(is_for_user(each.card) for each in chat.cards.values())

    async def _admit(self) -> Caller:
        register = self._scope["state"]["register"]
        self._stack.enter_context(register.connected())
        header = dict(self._scope["headers"]).get(b"authorization", b"").decode("latin-1")
        caller = await in_thread(admit)(bearer_in(header), self._peer)
        self._stack.enter_context(register.greeted(caller, self._peer, self._outbox.end))
        self._stack.enter_context(as_tenant(caller.tenant))
        return caller

    async def _conversation(self, caller: Caller, thread: str) -> str:
        named = self._scope["url_route"]["kwargs"]
        if "id" in named:
            return str(named["id"])
        query = parse(ThreadQuery, self._query)
        # Not on the database's own threads: it waits for a commit, which may need one of them.
        find = DatabaseSyncToAsync(conversation_of_thread, thread_sensitive=False)
        found: str = await find(self._runtime, caller, self._peer, named["slug"], thread, query)
        return found

    async def _until_the_end(self) -> AsyncIterator[list[Json]]:
        pause = FIRST_LOOK_SECONDS
        while True:
            try:
                async with asyncio.timeout(pause):
                    frame = orjson.loads(await self._outbox.take())
            except TimeoutError:
                pass
            else:
                pause = LAST_LOOK_SECONDS if frame["type"] == "delta" else FIRST_LOOK_SECONDS
                if events := list(self._projection.events(frame)):
                    yield events
                continue
            try:
                ending = await in_thread(ending_since)(self._start, self._under_way)
            except DATABASE_AWAY:
                ending = None
            if ending:
                finished = {"type": "RUN_FINISHED", **self._ids, "outcome": ending.outcome}
                yield [*self._projection.catch_up(ending.shown), *self._projection.closing(), finished]
                return
            if (pause := min(2 * pause, LAST_LOOK_SECONDS)) == LAST_LOOK_SECONDS:
                yield []


def _encoded(events: Iterable[Json]) -> bytes:
    return b"".join(b"data: %s\n\n" % orjson.dumps(event) for event in events)


def _error(code: str, message: str) -> bytes:
    return _encoded([{"type": "RUN_ERROR", "code": code, "message": message}])
