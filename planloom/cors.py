"""Lets a page on any origin reach the API, where its key or token decides whether that origin is allowed.

A preflight carries no key, so it cannot be judged. Answering it gives nothing away, since the API
reads no cookie. This wraps Django so that a preflight takes no thread, and every refusal is readable.
"""

from typing import Any

from tenants.people.middleware import API

READABLE = [
    (b"access-control-allow-origin", b"*"),
    (b"access-control-expose-headers", b"Retry-After, Content-Disposition"),
]
PREFLIGHT = [
    (b"access-control-allow-origin", b"*"),
    (b"access-control-allow-methods", b"GET, POST, PUT, PATCH, DELETE"),
    (b"access-control-allow-headers", b"Authorization, Content-Type, *"),
    (b"access-control-max-age", b"86400"),
]


class CrossOrigin:
    def __init__(self, app: Any) -> None:
        self._app = app

    async def __call__(self, scope: dict[str, Any], receive: Any, send: Any) -> None:
        async def send_readable(message: dict[str, Any]) -> None:
            if message["type"] == "http.response.start":
                message = {**message, "headers": [*message["headers"], *READABLE]}
            await send(message)

        if not scope["path"].startswith(API):
            await self._app(scope, receive, send)
        elif scope["method"] == "OPTIONS" and b"access-control-request-method" in dict(scope["headers"]):
            await send({"type": "http.response.start", "status": 204, "headers": PREFLIGHT})
            await send({"type": "http.response.body"})
        else:
            await self._app(scope, receive, send_readable)
