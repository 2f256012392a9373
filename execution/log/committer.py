"""Group commit: whatever this process decided during one round trip shares the next."""

import asyncio
import time
from collections import deque

from django.db import connection

from execution.log.commits import Commit, Result, Writer
from execution.log.postgres import PostgresWriter
from execution.log.sqlite import SqliteWriter
from telemetry.metrics import COMMITS
from tenants.problems import Unavailable

# Small enough that under load this process decides one batch while the database writes another.
MAX_BATCH = 32

Pending = tuple[Commit, asyncio.Future[Result]]


def new_writer() -> Writer:
    return PostgresWriter() if connection.vendor == "postgresql" else SqliteWriter()


class Committer:
    def __init__(self, writer: Writer) -> None:
        self._writer = writer
        self._queue: deque[Pending] = deque()
        self._arrived = asyncio.Event()

    def commit(self, commit: Commit) -> asyncio.Future[Result]:
        outcome: asyncio.Future[Result] = asyncio.get_running_loop().create_future()
        self._queue.append((commit, outcome))
        self._arrived.set()
        return outcome

    async def run(self) -> None:
        try:
            while True:
                await self._arrived.wait()
                self._arrived.clear()
                while self._queue:
                    await self._write(
                        [self._queue.popleft() for _ in range(min(len(self._queue), MAX_BATCH))]
                    )
        finally:
            await self._writer.close()

    async def _write(self, batch: list[Pending]) -> None:
        started = time.perf_counter()
        try:
            results = await self._writer.write([commit for commit, _ in batch])
        except Exception as error:
            if len(batch) > 1 and not isinstance(error, Unavailable):
                # The database refused one of these. Only that one's run should fail.
                for pending in batch:
                    await self._write([pending])
            for _, outcome in batch:
                if not outcome.done():
                    outcome.set_exception(error)
        else:
            COMMITS.observe(time.perf_counter() - started)
            for (_, outcome), result in zip(batch, results, strict=True):
                if not outcome.done():
                    outcome.set_result(result)
