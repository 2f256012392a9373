"""A scripted MCP server of an older revision, and the answers that a test can give it."""

import asyncio
import json

from aiohttp import web


def reply(message, status=200, **fields):
    return web.json_response({"jsonrpc": "2.0", "id": message.get("id"), **fields}, status=status)


def saying(text):
    return {"content": [{"type": "text", "text": text}]}


def giving(**fields):
    async def answer(request, message):
        return reply(message, **fields)

    return answer


def responding(**response):
    async def answer(request, message):
        return web.Response(**response)

    return answer


async def hanging(request, message):
    await asyncio.Event().wait()


async def streaming(request, *messages):
    response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
    await response.prepare(request)
    # An event with an id invites the client to resume the stream.
    await response.write(b"id: 1\r\nretry: 1\r\ndata:\r\n\r\n")
    for message in messages:
        await response.write(f"data: {json.dumps({'jsonrpc': '2.0', **message})}\r\n\r\n".encode())
    return response


class OldServer:
    """Speaks 2025-06-18, and serves nothing without a handshake."""

    def __init__(self):
        self.seen = []
        self.headers = []
        self.answers = {
            "initialize": self.initialize,
            "notifications/initialized": responding(status=202),
            "tools/call": giving(result=saying("done")),
            "DELETE": responding(),
        }

    async def handle(self, request):
        message = await request.json() if request.method == "POST" else {}
        method = message.get("method", request.method)
        self.seen.append(method)
        self.headers.append(request.headers)
        agreed = (request.headers.get("Mcp-Session-Id"), request.headers.get("Mcp-Protocol-Version"))
        if method != "initialize" and agreed != ("s1", "2025-06-18"):
            return web.Response(status=400, text="No session")
        return await self.answers[method](request, message)

    async def initialize(self, request, message):
        about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "old", "version": "1"}}
        response = reply(message, result={"protocolVersion": "2025-06-18", **about})
        response.headers["Mcp-Session-Id"] = "s1"
        return response
