"""A lean client of the public API. It checks each answer, and shares its cores with what it measures."""

import asyncio
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import aiohttp
import orjson

from benchmarks.harness.work import Json, NotDone, Task, expect, plan_of

PATIENCE = 120


class Socket:
    """Always being read, since a socket that answers no ping is closed."""

    def __init__(self, connection: aiohttp.ClientWebSocketResponse) -> None:
        self._connection = connection
        self._frames: asyncio.Queue[Json] = asyncio.Queue()
        self.on_frame: Callable[[Json], None] = self._frames.put_nowait
        self._reader = asyncio.create_task(self._read())

    @classmethod
    async def open(cls, http: aiohttp.ClientSession, url: str, hello: Json) -> Self:
        connection = await http.ws_connect(url, max_msg_size=0)
        await connection.send_str(orjson.dumps(hello).decode())
        return cls(connection)

    @property
    def is_open(self) -> bool:
        return not self._reader.done()

    async def _read(self) -> None:
        while (message := await self._connection.receive()).type is aiohttp.WSMsgType.TEXT:
            self.on_frame(orjson.loads(message.data))
        self._frames.put_nowait({"type": "error", "detail": f"The socket closed: {message}"})

    async def next(self) -> Json:
        if self._frames.empty():
            async with asyncio.timeout(PATIENCE):
                frame = await self._frames.get()
        else:
            frame = self._frames.get_nowait()
        if frame["type"] == "error":
            raise NotDone(str(frame))
        return frame

    async def close(self) -> None:
        await self._connection.close()
        await self._reader


@dataclass
class Api:
    http: aiohttp.ClientSession
    url: str
    key: str
    sockets: list[Socket] = field(default_factory=list)

    async def call(self, method: str, path: str, body: object = None, *, token: str = "") -> Any:
        return orjson.loads(await self.fetch(method, path, body, token=token))

    async def fetch(self, method: str, path: str, body: object = None, *, token: str = "") -> bytes:
        headers = {"Authorization": f"Bearer {token or self.key}", "Content-Type": "application/json"}
        data = None if body is None else orjson.dumps(body)
        async with self.http.request(
            method, f"{self.url}/api/v1{path}", data=data, headers=headers
        ) as answer:
            content = await answer.read()
        if answer.status >= 300:
            raise NotDone(f"{method} {path} answered {answer.status}: {content[:500]!r}")
        return content

    async def converse(self, agent: str = "team", **fields: object) -> "Chat":
        entry = await self.call("POST", "/conversations", {"agent": agent, **fields})
        return Chat(self, entry["id"], entry["token"])

    async def hang_up(self) -> None:
        await asyncio.gather(*(socket.close() for socket in self.sockets))
        self.sockets.clear()


@dataclass
class Reply:
    text: str = ""
    streamed: str = ""
    first_word_at: float = 0
    #: The last view that came before it.
    plan: Json = field(default_factory=dict)


@dataclass
class Chat:
    api: Api
    id: str
    token: str
    socket: Socket = field(init=False)
    snapshot: Json = field(init=False)

    async def listen(self, after: int = 0) -> Self:
        hello = {"type": "hello", "token": self.token, "after": after}
        socket = await Socket.open(self.api.http, f"{self.api.url}/ws/v1/conversations/{self.id}", hello)
        self.api.sockets.append(socket)
        self.socket, self.snapshot = socket, await socket.next()
        expect(self.snapshot["type"], "snapshot", "The first frame")
        return self

    async def say(self, text: str, **fields: object) -> None:
        body = {"text": text, **fields}
        await self.api.call("POST", f"/conversations/{self.id}/messages", body, token=self.token)

    async def submit(self, tasks: Sequence[Task], member: str) -> None:
        await self.api.call("POST", f"/conversations/{self.id}/plans", plan_of(tasks, member))

    async def reply(self) -> Reply:
        reply = Reply()
        while True:
            match await self.socket.next():
                case {"type": "delta", "text": text}:
                    reply.first_word_at = reply.first_word_at or time.perf_counter()
                    reply.streamed += text
                case {"type": "plan", "plan": plan}:
                    reply.plan = plan
                case {"type": "message", "message": {"role": "assistant", "text": text}}:
                    reply.text = text
                    return reply
                case _:
                    pass

    async def stage(self, stage: str) -> Json:
        while True:
            if plan := (await self.socket.next()).get("plan"):
                if plan["stage"] == stage:
                    return dict(plan)
                if plan["stage"] in ("failed", "cancelled", "complete"):
                    expect(plan["stage"], stage, f"The stage ({plan['notice']})")

    async def ask(self, task: Task) -> Reply:
        """A turn that is routed to one member, whose answer is streamed."""
        # The first word is timed on arrival, which may be before the request's own answer.
        _, reply = await asyncio.gather(self.say(task.instructions), self.reply())
        expect(reply.text, task.output, "The reply")
        # The protocol lets the message overtake the last pieces.
        expect(reply.streamed, task.output[: len(reply.streamed) or None], "The streamed text")
        return reply

    async def run_plan(self, tasks: Sequence[Task], member: str = "service") -> Json:
        await self.submit(tasks, member)
        reply = await self.reply()
        expect(reply.text, "\n\n".join(task.output for task in tasks), "The reply")
        expect(reply.plan["progress"]["done"], len(tasks), "The steps done in the last view")
        return reply.plan
