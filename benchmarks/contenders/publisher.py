"""Publishes the same timestamped frames through Planloom's publisher or through a stock layer."""

import asyncio
import os
import time
from contextlib import nullcontext

import django
import orjson
import uvloop
from channels.layers import channel_layers
from django.conf import settings

from benchmarks.contenders.jobs import serve_jobs
from benchmarks.contenders.layers import stock_layers

os.environ["DJANGO_SETTINGS_MODULE"] = "planloom.settings"
django.setup()

from execution.layers import default_layer  # noqa: E402
from execution.news import Delta, Publisher  # noqa: E402
from execution.runtime import in_background  # noqa: E402


async def publish(through: str, streams: list[str], turn: int, pieces: int, rate: float | None) -> None:
    """Sends each stream that many pieces: `rate` a second in all, or else as fast as they are taken."""
    ours = through == "Planloom"
    layer = channel_layers["default" if ours else through]
    publisher, started = Publisher(default_layer()), time.monotonic()
    async with in_background(publisher.run()) if ours and rate else nullcontext():
        for sent in range(pieces * len(streams)):
            piece, stream = sent // len(streams), streams[sent % len(streams)]
            # Stamped with when it was due, so that a publisher that falls behind cannot hide the delay.
            due = started + sent / rate if rate else started
            if (early := due - time.monotonic()) > 0:
                # The loop's timers count whole milliseconds, and must not fire early.
                await asyncio.sleep(early + 0.001)
            if ours:
                publisher.delta(stream, Delta(turn, piece, repr(due)))
                if not rate:
                    # One send for each piece, as for the peer. Left alone, it would gather the whole flood.
                    await publisher.flush()
            else:
                frame = {"type": "delta", "turn": turn, "index": piece, "text": repr(due)}
                await layer.group_send(stream, {"type": "frame", "text": orjson.dumps(frame).decode()})
        if ours and rate:
            # Its own loop sends the last of them.
            await asyncio.sleep(0.5)


if __name__ == "__main__":
    settings.CHANNEL_LAYERS.update(stock_layers(os.environ["REDIS_URL"]))
    uvloop.run(serve_jobs(publish))
