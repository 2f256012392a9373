"""Group commit: what this process decided, or wants to read, during one round trip shares the next."""

import asyncio
import math
import time
from collections import deque
from collections.abc import Iterable
from typing import Any, TypeVar

from django.db import connection

from execution.log.commits import Commit, Found, Lookup, Result, Store
from execution.log.postgres import PostgresStore
from execution.log.sqlite import SqliteStore
from telemetry.metrics import COMMITS
from tenants.problems import Unavailable

# Small enough that under load this process decides one batch while the database writes another.
MAX_BATCH = 32
MAX_LOOKUPS = 100
RECENT_SECONDS = 0.05

T = TypeVar("T")
Pending = tuple[Commit, asyncio.Future[Result]]


def new_store() -> Store:
    return PostgresStore() if connection.vendor == "postgresql" else SqliteStore()


class Committer:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._queue: deque[Pending] = deque()
        self._lookups: list[tuple[Lookup, asyncio.Future[Found | None]]] = []
        self._stamps: list[asyncio.Future[int]] = []
        self._stamp, self._stamped_at = 0, -math.inf
        self._arrived = asyncio.Event()

    def commit(self, commit: Commit) -> asyncio.Future[Result]:
        outcome: asyncio.Future[Result] = asyncio.get_running_loop().create_future()
        self._queue.append((commit, outcome))
        self._arrived.set()
        return outcome

    def look_up(self, lookup: Lookup) -> asyncio.Future[Found | None]:
        answer: asyncio.Future[Found | None] = asyncio.get_running_loop().create_future()
        self._lookups.append((lookup, answer))
        self._arrived.set()
        return answer

    def stamp(self) -> asyncio.Future[int]:
        """The configuration's, as it is some time after this call."""
        answer: asyncio.Future[int] = asyncio.get_running_loop().create_future()
        self._stamps.append(answer)
        self._arrived.set()
        return answer

    async def recent_stamp(self) -> int:
        """As it was at this process's last commit, if that was a moment ago.

        Work begins with a commit, so it sees every change made before it began, at no cost of its own.
        """
        return self._stamp if time.monotonic() < self._stamped_at + RECENT_SECONDS else await self.stamp()

    async def run(self) -> None:
        try:
            while True:
                await self._arrived.wait()
                self._arrived.clear()
                while self._queue or self._lookups or self._stamps:
                    if self._lookups or self._stamps:
                        await self._read()
                    if size := min(len(self._queue), MAX_BATCH):
                        await self._write([self._queue.popleft() for _ in range(size)])
        finally:
            await self._store.close()

    async def _write(self, batch: list[Pending]) -> None:
        started = time.perf_counter()
        try:
            self._stamp, results = await self._store.write([commit for commit, _ in batch])
        except Exception as error:
            if len(batch) > 1 and not isinstance(error, Unavailable):
                # The database refused one of these. Only that one's run should fail.
                for pending in batch:
                    await self._write([pending])
            _fail((outcome for _, outcome in batch), error)
        else:
            self._stamped_at = time.monotonic()
            COMMITS.observe(time.perf_counter() - started)
            _answer(zip((outcome for _, outcome in batch), results, strict=True))

    async def _read(self) -> None:
        lookups, stamps, self._stamps = self._lookups[:MAX_LOOKUPS], self._stamps, []
        del self._lookups[: len(lookups)]
        try:
            self._stamp, found = await self._store.read([lookup for lookup, _ in lookups])
        except Exception as error:
            _fail([*stamps, *(answer for _, answer in lookups)], error)
        else:
            _answer((answer, self._stamp) for answer in stamps)
            _answer(zip((answer for _, answer in lookups), found, strict=True))


def _answer(answers: Iterable[tuple[asyncio.Future[T], T]]) -> None:
    for future, value in answers:
        if not future.done():
            future.set_result(value)


def _fail(futures: Iterable[asyncio.Future[Any]], error: Exception) -> None:
    for future in futures:
        if not future.done():
            future.set_exception(error)
