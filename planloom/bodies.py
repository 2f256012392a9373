"""Receives a request's whole body, within limits of size and time, before a thread is spent on it."""

import asyncio
import re
from collections import Counter
from contextlib import suppress
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from django.conf import settings

from execution.conversations.uploads import MAX_UPLOAD_BYTES
from execution.projects.files import MAX_FILE_BYTES
from realtime.following import peer_of
from tenants.problems import Problem, TooLarge, Unavailable
from tenants.rest.errors import send_problem

MAX_BODY_BYTES = 1_000_000
MAX_FORM_BYTES = 6_000_000
LARGER = (
    (re.compile(r"/api/v1/conversations/[^/]+/files"), MAX_UPLOAD_BYTES),
    (re.compile(r"/api/v1/projects/[^/]+/(?:notebook|files/.+)"), MAX_FILE_BYTES),
    (re.compile(r"/(?:admin|operator)/.*"), MAX_FORM_BYTES),
)
MAX_BODY_SECONDS = 600
LINGER_SECONDS = 2
# A longer body waits on disk, so that slow senders cannot fill the memory.
IN_MEMORY_BYTES = 64 * 2**10
MAX_DISK_BYTES = 2**30


class TooSlow(Problem):
    status, code = 408, "too_slow"


class Spool:
    """Counts the bytes that wait on disk, by the address that sent them."""

    def __init__(self) -> None:
        self._free = MAX_DISK_BYTES
        self._held: Counter[str] = Counter()

    def take(self, sender: str, size: int) -> None:
        """Nobody may hold more than is left free, so a few senders cannot shut out the rest."""
        self._free -= size
        self._held[sender] += size
        if self._held[sender] > self._free:
            raise Unavailable("The server is receiving too many large requests. Try again shortly.")

    def give_back(self, sender: str, size: int) -> None:
        self._free += size
        self._held[sender] -= size
        if not self._held[sender]:
            del self._held[sender]


class WholeBodies:
    def __init__(self, app: Any) -> None:
        self._app = app
        self._spool = Spool()

    async def __call__(self, scope: dict[str, Any], receive: Any, send: Any) -> None:
        unread = True

        async def noting() -> Any:
            nonlocal unread
            unread = (message := await receive()).get("more_body", False)
            return message

        async def lingering(message: dict[str, Any]) -> None:
            """Closing on a client that is still sending resets its connection, and loses the answer."""
            if message["type"] == "http.response.body":
                await send({**message, "more_body": True})
                with suppress(TimeoutError):
                    async with asyncio.timeout(LINGER_SECONDS):
                        while unread:
                            await noting()
                message = {"type": "http.response.body"}
            await send(message)

        try:
            with SpooledTemporaryFile(IN_MEMORY_BYTES) as body:
                try:
                    if await self._receive(scope, noting, body):
                        await self._pass_on(scope, body, receive, send)
                finally:
                    if held := _on_disk(body.seek(0, 2)):
                        self._spool.give_back(peer_of(scope).visitor, held)
        except TooSlow as problem:
            await send_problem(send, problem, close=True)
        except Problem as problem:
            await send_problem(lingering, problem)

    async def _receive(self, scope: dict[str, Any], receive: Any, body: IO[bytes]) -> bool:
        """False if the client left."""
        limit = next((limit for pattern, limit in LARGER if pattern.fullmatch(scope["path"])), MAX_BODY_BYTES)
        announced = next((int(value) for name, value in scope["headers"] if name == b"content-length"), 0)
        clock = asyncio.get_running_loop().time
        deadline, size, more = clock() + MAX_BODY_SECONDS, 0, True
        while max(announced, size) <= limit:
            if not more:
                return True
            try:
                async with asyncio.timeout_at(min(deadline, clock() + settings.CLIENT_SECONDS)):
                    message = await receive()
            except TimeoutError:
                raise TooSlow("The request's body came too slowly. Send it again.") from None
            if message["type"] == "http.disconnect":
                return False
            before, more = size, message.get("more_body", False)
            size += body.write(message.get("body", b""))
            if grown := _on_disk(size) - _on_disk(before):
                self._spool.take(peer_of(scope).visitor, grown)
        raise TooLarge(f"This request can be at most {limit:,} bytes.")

    async def _pass_on(self, scope: dict[str, Any], body: IO[bytes], receive: Any, send: Any) -> None:
        unread = True

        async def replay() -> Any:
            nonlocal unread
            if not unread:
                # All that can come now is word that the client has left.
                return await receive()
            unread = False
            body.seek(0)
            return {"type": "http.request", "body": body.read()}

        # Django reads as much as Content-Length says, and a chunked request has none.
        headers = [header for header in scope["headers"] if header[0] != b"content-length"]
        headers.append((b"content-length", b"%d" % body.tell()))
        await self._app({**scope, "headers": headers}, replay, send)


def _on_disk(size: int) -> int:
    return size if size > IN_MEMORY_BYTES else 0
