"""Fan-out to many sockets on few streams, against stock Channels on both its Redis layers."""

import asyncio
import time
from contextlib import AsyncExitStack
from dataclasses import replace
from functools import partial
from itertools import count
from statistics import median

from benchmarks.contenders.layers import PUB_SUB, QUEUES
from benchmarks.harness.client import PATIENCE, Api, Socket
from benchmarks.harness.figures import number, percentile
from benchmarks.harness.product import few_at_a_time, install, running
from benchmarks.harness.rig import Rig, Server
from benchmarks.harness.work import TENANTS, Json, NotDone, expect

READERS = 10
#: Deliveries a second while delay is measured.
PACE = 2000
#: Planloom stops streaming to a reader that is 500 frames behind.
MOST_PIECES = 400


class Audience:
    """One server's sockets. Each must get every piece, in order."""

    def __init__(self, name: str, sockets: list[Socket], streams: list[str], publisher: Server) -> None:
        self._name, self._streams, self._publisher = name, streams, publisher
        self._turns, self._complete, self._due = count(1), asyncio.Event(), 0
        self._seen: list[list[int]] = [[] for _ in sockets]
        self._delays: list[float] = []
        for socket, seen in zip(sockets, self._seen, strict=True):
            socket.on_frame = partial(self._receive, seen)

    def _receive(self, seen: list[int], frame: Json) -> None:
        seen.append(frame["index"])
        self._delays.append(time.monotonic() - float(frame["text"]))
        if len(self._delays) == self._due:
            self._complete.set()

    async def hear(self, pieces: int, rate: float | None = None) -> list[float]:
        """Each delivery's delay. With no rate, all are due at the start."""
        self._delays, self._due = [], pieces * len(self._seen)
        self._complete.clear()
        await self._publisher.ask(
            "publish",
            through=self._name,
            streams=self._streams,
            turn=next(self._turns),
            pieces=pieces,
            rate=rate,
        )
        try:
            await asyncio.wait_for(self._complete.wait(), PATIENCE)
        except TimeoutError:
            raise NotDone(f"{self._name} delivered {len(self._delays):,} of {self._due:,} frames.") from None
        for seen in self._seen:
            expect(seen, list(range(pieces)), f"The pieces on a socket of {self._name}")
            seen.clear()
        return self._delays


async def sockets(rig: Rig) -> None:
    """1,000 sockets on 100 streams, against stock Channels."""
    installation, streams = await install(rig), rig.size(100, 20)
    numbers, seconds = range(streams * READERS), rig.size(1.0, 0.4)
    async with AsyncExitStack() as stack:
        web = await stack.enter_async_context(running(installation, "serve"))
        publisher = stack.enter_context(rig.module("publisher", "contenders.publisher", **installation.env))
        apis = [Api(rig.http, web.url, key) for key in installation.keys]
        for api in apis:
            stack.push_async_callback(api.hang_up)
        chats = await few_at_a_time(lambda n: apis[n % TENANTS].converse(), range(streams))
        ids = [chat.id for chat in chats]
        readers = await few_at_a_time(lambda n: replace(chats[n % streams]).listen(), numbers)
        audiences = {"Planloom": Audience("Planloom", [each.socket for each in readers], ids, publisher)}

        async def follow(server: Server, n: int) -> Socket:
            socket = await Socket.open(rig.http, f"{server.url}/{ids[n % streams]}", {"type": "hello"})
            stack.push_async_callback(socket.close)
            return socket

        for layer in (QUEUES, PUB_SUB):
            env = {"REDIS_URL": installation.env["REDIS_URL"], "LAYER": layer}
            server = stack.enter_context(rig.module("Channels", "contenders.stock_channels", **env))
            audiences[layer] = Audience(
                layer, await few_at_a_time(partial(follow, server), numbers), ids, publisher
            )

        title, labels = f"{len(numbers):,} sockets on {streams} streams", list(audiences)
        row = rig.row(
            title, labels, unit="deliveries/s", per="delivery", better="higher", target=5, peers=True
        )
        pieces = dict.fromkeys(labels, 5)
        for label in rig.interleaved(labels):
            async with rig.meter.lap(row, label) as lap:
                delays = await audiences[label].hear(pieces[label])
                lap.units, lap.value = len(delays), (speed := len(delays) / max(delays))
            pieces[label] = min(max(round(speed * seconds / len(numbers)), 2), MOST_PIECES)

        row = rig.row(
            f"{title}: p99 delay at {PACE:,} a second", asides=labels[1:], per="delivery", target=25
        )
        middles: dict[str, list[float]] = {label: [] for label in labels}
        for label in rig.interleaved(labels):
            async with rig.meter.lap(row, label) as lap:
                delays = await audiences[label].hear(round(2 * seconds * PACE / len(numbers)), PACE / READERS)
                lap.units, lap.value = len(delays), 1000 * percentile(delays, 0.99)
            middles[label].append(1000 * median(delays))
        row.notes = [
            f"Median delay of {label}: {number(median(each[1:]))} ms" for label, each in middles.items()
        ]
