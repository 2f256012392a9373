"""Receives a request's whole body, up to a limit, before a thread is spent on it."""

import re
from typing import Any

from execution.conversations.uploads import MAX_UPLOAD_BYTES
from execution.projects.files import MAX_FILE_BYTES
from tenants.problems import TooLarge
from tenants.rest.errors import PROBLEM_JSON, problem_json

MAX_BODY_BYTES = 1_000_000
LARGER = (
    (re.compile(r"/admin/agents/[^/]+/saved/"), 5_000_000),
    (re.compile(r"/api/v1/conversations/[^/]+/files"), MAX_UPLOAD_BYTES),
    (re.compile(r"/api/v1/projects/[^/]+/(?:notebook|files/.+)"), MAX_FILE_BYTES),
)


class WholeBodies:
    def __init__(self, app: Any) -> None:
        self._app = app

    async def __call__(self, scope: dict[str, Any], receive: Any, send: Any) -> None:
        limit = next((limit for pattern, limit in LARGER if pattern.fullmatch(scope["path"])), MAX_BODY_BYTES)
        body, more = bytearray(), True
        while more:
            message = await receive()
            if message["type"] == "http.disconnect":
                return
            body += message.get("body", b"")
            more = message.get("more_body", False)
            if len(body) > limit:
                await _refuse(send, limit)
                return

        async def replay() -> dict[str, Any]:
            return {"type": "http.request", "body": bytes(body)}

        # Django reads as much as Content-Length says, and a chunked request has none.
        headers = [header for header in scope["headers"] if header[0] != b"content-length"]
        await self._app(
            {**scope, "headers": [*headers, (b"content-length", b"%d" % len(body))]}, replay, send
        )


async def _refuse(send: Any, limit: int) -> None:
    body = problem_json(TooLarge.status, TooLarge.code, f"This request can be at most {limit:,} bytes.")
    headers = [(b"content-type", PROBLEM_JSON.encode()), (b"content-length", b"%d" % len(body))]
    await send({"type": "http.response.start", "status": TooLarge.status, "headers": headers})
    await send({"type": "http.response.body", "body": body})
