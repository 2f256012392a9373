"""Lets clients and faults loose on a cluster, and gathers the evidence afterwards."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count
from random import Random

import aiohttp

from benchmarks.faults.checker import Evidence, Logged
from benchmarks.faults.client import Client, Witness
from benchmarks.faults.cluster import TENANTS, Cluster
from benchmarks.faults.harm import TRACKS, Fault, Harm
from benchmarks.faults.stories import MIX, Story
from tests.support.api import until

STORY_SECONDS = 300
EVENTS = """
    SELECT s.id::text, s.kind, e.type, planloom_whole(e.data), extract(epoch FROM e.at)::float
    FROM execution_event e JOIN execution_stream s ON s.id = e.stream_id
    WHERE s.created_at >= to_timestamp(%s) ORDER BY s.id, e.version
"""


class _Run:
    def __init__(
        self, cluster: Cluster, seed: int, plans: int, faults: Sequence[str], stories: Sequence[Story]
    ) -> None:
        self.witnesses: list[Witness] = []
        self.faults: list[Fault] = []
        self._cluster, self._seed, self._plans, self._stories = cluster, seed, plans, stories
        self._schedule = faults
        self._numbers = count()

    @property
    def _plans_seen(self) -> int:
        return sum(len(witness.plans) for witness in self.witnesses)

    async def play(self, clients: int) -> None:
        connector, timeout = aiohttp.TCPConnector(limit=0), aiohttp.ClientTimeout(total=30)
        async with (
            aiohttp.ClientSession(connector=connector, timeout=timeout) as session,
            asyncio.TaskGroup() as all,
        ):
            for _ in range(clients):
                all.create_task(self._converse(session))
            for track in TRACKS:
                all.create_task(self._inflict(track))

    async def _converse(self, session: aiohttp.ClientSession) -> None:
        while self._plans_seen < self._plans or len(self.faults) < len(self._schedule):
            number = next(self._numbers)
            key = self._cluster.keys[TENANTS[number % len(TENANTS)]]
            client = Client(
                session, self._cluster.deployment.urls, key, Random(f"{self._seed} client {number}")
            )
            self.witnesses.append(client.witness)
            try:
                await asyncio.wait_for(self._stories[number % len(self._stories)](client), STORY_SECONDS)
            except TimeoutError:
                client.witness.complaints.append("it gave up waiting")
            finally:
                await client.close()

    async def _inflict(self, track: Mapping[str, Harm]) -> None:
        """Faults are spread over the plans and not over time, so that a slow machine meets as many."""
        with ThreadPoolExecutor(1) as thread:
            for number, kind in enumerate(self._schedule):
                if kind in track:
                    await self._reach(self._plans * number // len(self._schedule) + 1)
                    random = Random(f"{self._seed} fault {number}")
                    self.faults.append(
                        await asyncio.wrap_future(thread.submit(track[kind], self._cluster, random))
                    )

    async def _reach(self, plans: int) -> None:
        while self._plans_seen < plans:  # noqa: ASYNC110
            await asyncio.sleep(0.05)


def run(
    cluster: Cluster,
    *,
    seed: int,
    plans: int,
    faults: Sequence[str],
    clients: int,
    stories: Sequence[Story] = MIX,
) -> Evidence:
    """Goes on until there have been at least `plans` plans, and every fault."""
    began, log_before = time.time(), len(cluster.deployment.log())
    cluster.member.reset()
    asyncio.run((play := _Run(cluster, seed, plans, faults, stories)).play(clients))
    # Work that never ends is for the checker to report.
    with suppress(AssertionError):
        until(cluster.deployment.is_idle, seconds=30)
    streams: dict[tuple[str, str], list[Logged]] = defaultdict(list)
    for id, kind, *event in cluster.query(EVENTS, began):
        streams[kind, id].append(Logged(*event))
    return Evidence(
        streams=dict(streams),
        witnesses=play.witnesses,
        calls=[(visit.body["plan"], visit.body["step"], visit.key) for visit in cluster.member.visits],
        faults=play.faults,
        lease=cluster.lease,
        server_log=cluster.deployment.log()[log_before:],
        seconds=time.time() - began,
    )
