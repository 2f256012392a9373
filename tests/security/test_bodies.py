"""How the room for long request bodies is shared among their senders."""

import asyncio

from planloom import bodies

PIECE = 100_000


async def test_one_address_cannot_take_all_the_room_for_uploads(monkeypatch):
    monkeypatch.setattr(bodies, "MAX_DISK_BYTES", 10 * PIECE)
    finish = asyncio.Event()

    async def accept(scope, receive, send):
        await send({"type": "http.response.start", "status": 201})

    server = bodies.WholeBodies(accept)

    async def upload(address):
        pieces, sent = [{"type": "http.request", "body": bytes(PIECE), "more_body": True}], []

        async def receive():
            if pieces:
                return pieces.pop()
            await finish.wait()
            return {"type": "http.request"}

        async def send(message):
            sent.append(message)

        await server({"path": "/api/v1/conversations", "headers": [], "client": (address, 1)}, receive, send)
        return sent[0]["status"]

    async def statuses(addresses):
        finish.clear()
        uploads = asyncio.gather(*map(upload, addresses))
        await asyncio.sleep(0)
        finish.set()
        return await uploads

    # Twice, since the first round must have given back all that it took.
    for _ in range(2):
        assert await statuses(["192.0.2.1"] * 12 + ["192.0.2.2"]) == [201] * 5 + [503] * 7 + [201]
