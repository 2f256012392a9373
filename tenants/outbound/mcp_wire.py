"""Carries the MCP SDK's messages over the outbound guard, each in exactly one POST.

The SDK's own HTTP transport follows redirects, resumes broken streams, and reports its own failures
as if they were the server's errors, which hides whether a tool may have acted.
"""

import json
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import AbstractAsyncContextManager, suppress
from itertools import count
from typing import Any

import anyio
import httpx2
from anyio.abc import TaskStatus
from mcp import MCPError, types
from mcp.shared.dispatcher import CallOptions, OnNotify, OnNotifyIntercept, OnRequest

from tenants.outbound.guard import Outbound, OutboundError, Reach, Stream

MAX_LISTING_BYTES = 2_000_000
# Short, since a cancelled call waits for it too.
GOODBYE_SECONDS = 0.3
SESSION = "mcp-session-id"
VERSION = "mcp-protocol-version"


class Wire:
    """A dispatcher, in the SDK's terms. All its requests share one deadline."""

    def __init__(
        self, url: str, outbound: Outbound, reach: Reach, headers: Mapping[str, str], seconds: float
    ) -> None:
        self.max_call_bytes = 0
        self.may_have_acted = False
        self._url, self._outbound, self._reach = url, outbound, reach
        self._deadline = time.monotonic() + seconds
        self._ids = count(1)
        self._headers = _lowered(headers) | {
            "accept": "application/json, text/event-stream",
            "content-type": "application/json",
        }

    async def run(
        self,
        on_request: OnRequest,
        on_notify: OnNotify,
        on_notify_intercept: OnNotifyIntercept | None = None,
        *,
        task_status: TaskStatus[None] = anyio.TASK_STATUS_IGNORED,
    ) -> None:
        """There is no loop to run: the server can speak only inside its answer to a request."""
        task_status.started()

    async def send_raw_request(
        self, method: str, params: Mapping[str, Any] | None, opts: CallOptions | None = None
    ) -> dict[str, Any]:
        number, is_call = next(self._ids), method == "tools/call"
        message = {"id": number, "method": method, "params": params or {}}
        post = self._post(message, opts, self.max_call_bytes if is_call else MAX_LISTING_BYTES)
        answer = None
        self.may_have_acted = is_call
        try:
            async with post as answer:
                if method == "initialize" and SESSION in answer.headers:
                    self._headers[SESSION] = answer.headers[SESSION]
                return await self._result(answer, number)
        except OutboundError as error:
            # Once an answer has begun, the same kinds can come from our reply to a ping inside it.
            if answer is None and error.kind in ("forbidden", "unreachable"):
                self.may_have_acted = False
            raise

    async def notify(
        self, method: str, params: Mapping[str, Any] | None, opts: CallOptions | None = None
    ) -> None:
        await self._tell({"method": method, "params": params or {}}, opts)

    def agree_on(self, version: str) -> None:
        self._headers[VERSION] = version

    async def close(self) -> None:
        if SESSION in self._headers:
            with suppress(OutboundError):
                async with self._open("DELETE", None, {}, GOODBYE_SECONDS, MAX_LISTING_BYTES) as answer:
                    await answer.read()

    async def _result(self, answer: Stream, number: int) -> dict[str, Any]:
        async for text in _messages(answer):
            match _decoded(text):
                case {"id": asked, "method": method}:
                    refusal = {"error": {"code": types.METHOD_NOT_FOUND, "message": "Method not found"}}
                    await self._tell({"id": asked} | ({"result": {}} if method == "ping" else refusal), None)
                case {"id": answered, "result": dict(result)} if answered == number:
                    return result
                # A server that turns a request away before reading it gives a null id, or one of its own.
                case {"id": answered, "error": {"code": int(code), "message": str(reason)} as error} if (
                    answered == number or 400 <= answer.status < 500
                ):
                    raise MCPError(code, reason, error.get("data"))
        if 300 <= answer.status < 400:
            raise OutboundError("broken", "The tool server redirects. Give the URL that it redirects to.")
        raise OutboundError("broken", f"The tool server's answer (HTTP {answer.status}) held no MCP result.")

    async def _tell(self, message: Mapping[str, Any], opts: CallOptions | None) -> None:
        async with self._post(message, opts, MAX_LISTING_BYTES) as answer:
            await answer.read()

    def _post(
        self, message: Mapping[str, Any], opts: CallOptions | None, max_bytes: int
    ) -> AbstractAsyncContextManager[Stream]:
        # To aiohttp, a limit of zero means no limit.
        if (seconds := self._deadline - time.monotonic()) <= 0:
            raise OutboundError("timeout", "No time is left.")
        data = json.dumps({"jsonrpc": "2.0", **message}).encode()
        return self._open("POST", data, opts.get("headers", {}) if opts else {}, seconds, max_bytes)

    def _open(
        self, method: str, data: bytes | None, headers: Mapping[str, str], seconds: float, max_bytes: int
    ) -> AbstractAsyncContextManager[Stream]:
        headers = self._headers | _lowered(headers)
        return self._outbound.stream(
            method, self._url, data, reach=self._reach, headers=headers, seconds=seconds, max_bytes=max_bytes
        )


async def _messages(answer: Stream) -> AsyncIterator[str | bytes]:
    if not answer.headers.get("Content-Type", "").lower().startswith("text/event-stream"):
        yield await answer.read()
        return
    events = httpx2.Response(
        answer.status,
        headers={"Content-Type": "text/event-stream"},
        content=answer.chunks,
        request=httpx2.Request("POST", "/"),
    )
    async for event in httpx2.EventSource(events, max_event_size=None):
        yield event.data


def _decoded(text: str | bytes) -> object:
    # Not orjson: it refuses a lone surrogate, which would lose the result of a tool that has acted.
    try:
        return json.loads(text, parse_constant=lambda _: None)
    except ValueError:
        return None


def _lowered(headers: Mapping[str, str]) -> dict[str, str]:
    return {name.lower(): value for name, value in headers.items()}
