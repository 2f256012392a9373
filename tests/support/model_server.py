"""A scripted model on loopback that speaks the OpenAI, Azure and Anthropic wire formats."""

import asyncio
import inspect
import json
import math
import re
import threading
from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any, Self

from aiohttp import web

Json = dict[str, Any]


@dataclass(frozen=True)
class Call:
    path: str
    headers: Mapping[str, str]
    body: Json
    query: Mapping[str, str]

    @property
    def system(self) -> str:
        inline = [m["content"] for m in self.body["messages"] if m["role"] in ("system", "developer")]
        return "\n".join(map(_text_of, inline or [self.body.get("system", "")]))

    @property
    def lines(self) -> list[tuple[str, str]]:
        said = [m for m in self.body["messages"] if m["role"] in ("user", "assistant")]
        return [(message["role"], _text_of(message["content"])) for message in said]

    @property
    def text(self) -> str:
        return "\n".join([self.system, *(text for _, text in self.lines)])

    @property
    def schema(self) -> Json | None:
        match self.body:
            case (
                {"response_format": {"json_schema": {"schema": schema}}}
                | {"output_config": {"format": {"schema": schema}}}
                | {"tools": [{"input_schema": schema}]}
            ):
                return schema
        return None

    @property
    def stream(self) -> bool:
        return bool(self.body.get("stream"))


@dataclass(frozen=True)
class Reply:
    """`finish` is in OpenAI's words, and None ends a stream without one. `raw` replaces the whole body.

    `doubts` holds, for a word of the text, the probability of each word that might have stood in its place.
    `gates` holds, for a number of words, what the test must set before the reply goes on from there.
    """

    text: str = ""
    status: int = field(default=200, kw_only=True)
    finish: str | None = field(default="stop", kw_only=True)
    headers: Mapping[str, str] = field(default_factory=dict, kw_only=True)
    delay: float = field(default=0, kw_only=True)
    piece_delay: float = field(default=0, kw_only=True)
    gates: Mapping[int, threading.Event] = field(default_factory=dict, kw_only=True)
    hang: bool = field(default=False, kw_only=True)
    hang_after: int | None = field(default=None, kw_only=True)
    thinking: str = field(default="", kw_only=True)
    raw: bytes | None = field(default=None, kw_only=True)
    doubts: Mapping[str, Mapping[str, float]] | None = field(default=None, kw_only=True)


Answer = str | Json | Reply
Script = Callable[[Call], Answer | Awaitable[Answer]]


def _text_of(content: str | list[Json] | None) -> str:
    return (
        "\n".join(block.get("text", "") for block in content) if isinstance(content, list) else content or ""
    )


class _Dialect:
    """One reply in one API's words. A word counts as a token."""

    def __init__(self, call: Call, reply: Reply) -> None:
        self.call, self.reply = call, reply
        self.pieces = re.findall(r"\s*\S+|\s+", reply.text)
        self.read, self.written = len(call.text.split()), len(self.pieces)


class _OpenAI(_Dialect):
    def whole(self) -> Json:
        message = {"role": "assistant", "content": self.reply.text, "reasoning": self.reply.thinking or None}
        choice = {"index": 0, "message": message, "finish_reason": self.reply.finish}
        choice["logprobs"] = self._probabilities(self.reply.text)
        return self._envelope("chat.completion", choices=[choice], usage=self._usage())

    def _probabilities(self, text: str) -> Json | None:
        if not self.call.body.get("logprobs") or self.reply.doubts is None:
            return None
        return {"content": [self._token(token) for token in re.findall(r"[^\W_]+|[\W_]", text)]}

    def _token(self, text: str) -> Json:
        chances = self.reply.doubts.get(text) or {text: 1, "~": 1e-9}
        rivals = {word: {"token": word, "logprob": math.log(chance)} for word, chance in chances.items()}
        return {**rivals[text], "top_logprobs": list(rivals.values())}

    def opening(self) -> str:
        return self._chunk({"role": "assistant", "reasoning": self.reply.thinking or None})

    def piece(self, text: str) -> str:
        return self._chunk({"content": text})

    def closing(self) -> str:
        usage = self._event(choices=[], usage=self._usage()) if self.call.body.get("stream_options") else ""
        return f"{self._chunk({}, self.reply.finish)}{usage}data: [DONE]\n\n"

    def _usage(self) -> Json:
        total = self.read + self.written
        return {"prompt_tokens": self.read, "completion_tokens": self.written, "total_tokens": total}

    def _envelope(self, kind: str, **fields: Any) -> Json:
        return {"id": "chatcmpl-1", "object": kind, "created": 1, "model": self.call.body["model"], **fields}

    def _chunk(self, delta: Json, finish: str | None = None) -> str:
        logprobs = self._probabilities(delta.get("content", ""))
        return self._event(
            choices=[{"index": 0, "delta": delta, "finish_reason": finish, "logprobs": logprobs}]
        )

    def _event(self, **fields: Any) -> str:
        return f"data: {json.dumps(self._envelope('chat.completion.chunk', **fields))}\n\n"


class _Anthropic(_Dialect):
    def whole(self) -> Json:
        return self._message([*self._thoughts(), self._block(self.reply.text)], self._stop(), self.written)

    def opening(self) -> str:
        events = [self._event("message_start", message=self._message([], None, 0))]
        for thought in self._thoughts():
            events.append(self._event("content_block_start", index=0, content_block=thought))
            events.append(self._event("content_block_stop", index=0))
        return "".join(events) + self._about_answer("content_block_start", content_block=self._block(""))

    def piece(self, text: str) -> str:
        delta = {"type": "text_delta", "text": text}
        if self.call.body.get("tools"):
            delta = {"type": "input_json_delta", "partial_json": text}
        return self._about_answer("content_block_delta", delta=delta)

    def closing(self) -> str:
        return (
            self._about_answer("content_block_stop")
            + self._event(
                "message_delta", delta={"stop_reason": self._stop()}, usage={"output_tokens": self.written}
            )
            + self._event("message_stop")
        )

    def _thoughts(self) -> list[Json]:
        thought = {"type": "thinking", "thinking": self.reply.thinking, "signature": "signed"}
        return [thought] if self.reply.thinking else []

    def _block(self, text: str) -> Json:
        if tools := self.call.body.get("tools"):
            return {
                "type": "tool_use",
                "id": "t1",
                "name": tools[0]["name"],
                "input": json.loads(text or "{}"),
            }
        return {"type": "text", "text": text}

    def _stop(self) -> str | None:
        natural = "tool_use" if self.call.body.get("tools") else "end_turn"
        words = {"stop": natural, "length": "max_tokens", "content_filter": "refusal"}
        return words.get(self.reply.finish, self.reply.finish)

    def _message(self, content: list[Json], stop: str | None, written: int) -> Json:
        return {
            "id": "msg_1",
            "type": "message",
            "role": "assistant",
            "model": self.call.body["model"],
            "content": content,
            "stop_reason": stop,
            "usage": {"input_tokens": self.read, "output_tokens": written},
        }

    def _about_answer(self, kind: str, **fields: Any) -> str:
        return self._event(kind, index=len(self._thoughts()), **fields)

    def _event(self, kind: str, **fields: Any) -> str:
        return f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n"


class ModelServer:
    """Runs on a thread of its own, so a plain script must not block: use `Reply.delay` or an async one."""

    def __init__(self, script: Script) -> None:
        self.script = script
        self.calls: list[Call] = []

    def __enter__(self) -> Self:
        port: Future[int] = Future()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._serve(port)), daemon=True)
        self._thread.start()
        self.url = f"http://127.0.0.1:{port.result(30)}/v1"
        return self

    def __exit__(self, *error: object) -> None:
        self._loop.call_soon_threadsafe(self._stopping.set)
        self._thread.join()

    async def _serve(self, port: Future[int]) -> None:
        self._loop, self._stopping = asyncio.get_running_loop(), asyncio.Event()
        app = web.Application(client_max_size=2**26)
        app.router.add_post("/{prefix:.*}chat/completions", self._answer)
        app.router.add_post("/v1/messages", self._answer)
        runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=0.01)
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0, backlog=4096).start()
        port.set_result(runner.addresses[0][1])
        await self._stopping.wait()
        await runner.cleanup()

    async def _answer(self, request: web.Request) -> web.StreamResponse:
        call = Call(request.path, request.headers, await request.json(), request.query)
        self.calls.append(call)
        reply = await self._reply_to(call)
        await asyncio.sleep(reply.delay)
        await _pass_gate(reply, 0)
        if reply.hang or (reply.hang_after is not None and not call.stream):
            await asyncio.Future()
        dialect = (_Anthropic if call.path.endswith("/messages") else _OpenAI)(call, reply)
        if reply.raw is not None:
            body = reply.raw
        elif reply.status != 200:
            body = json.dumps({"error": {"type": "scripted_error", "message": reply.text}}).encode()
        elif call.stream:
            return await _stream(request, dialect)
        else:
            body = json.dumps(dialect.whole()).encode()
        headers = {"Content-Type": "application/json", **reply.headers}
        return web.Response(body=body, status=reply.status, headers=headers)

    async def _reply_to(self, call: Call) -> Reply:
        answer = self.script(call)
        if inspect.isawaitable(answer):
            answer = await answer
        if isinstance(answer, dict):
            answer = json.dumps(answer)
        return answer if isinstance(answer, Reply) else Reply(answer)


async def _pass_gate(reply: Reply, words: int) -> None:
    # Polled, since a thread that waited would outlive a cancelled call.
    while words in reply.gates and not reply.gates[words].is_set():  # noqa: ASYNC110
        await asyncio.sleep(0.01)


async def _stream(request: web.Request, dialect: _OpenAI | _Anthropic) -> web.StreamResponse:
    reply = dialect.reply
    response = web.StreamResponse(headers={"Content-Type": "text/event-stream", **reply.headers})
    try:
        await response.prepare(request)
        await response.write(dialect.opening().encode())
        for written, piece in enumerate(dialect.pieces[: reply.hang_after], 1):
            await asyncio.sleep(reply.piece_delay)
            await response.write(dialect.piece(piece).encode())
            await _pass_gate(reply, written)
        if reply.hang_after is not None:
            await asyncio.Future()
        if reply.finish:
            await response.write(dialect.closing().encode())
    except ConnectionError:
        # Clients hang up in mid-reply whenever a test cancels or kills one.
        response.force_close()
    return response
