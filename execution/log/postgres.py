"""Sends PostgreSQL a batch of commits or lookups in one statement, on a connection of its own."""

import asyncio
from collections.abc import Sequence
from typing import Any

import orjson
import psycopg
from django.db import connection
from psycopg.types.json import Jsonb, set_json_loads

from execution.log.commits import Commit, Found, Lookup, Result
from tenants.configuration import STAMP
from tenants.problems import Unavailable

ANSWER_SECONDS = 10


class PostgresStore:
    def __init__(self) -> None:
        self._parameters = connection.get_connection_params()
        for django_only in ("cursor_factory", "context"):
            del self._parameters[django_only]
        # Django turns prepared statements off for its own connections.
        self._parameters["prepare_threshold"] = 0
        self._cursor: psycopg.AsyncCursor[tuple[Any, ...]] | None = None

    # The functions are defined in the first migration.
    async def write(self, batch: Sequence[Commit]) -> tuple[int, list[Result]]:
        stamp, results = await self._call(f"SELECT ({STAMP}), planloom_commit(%s)", batch)
        return stamp, results

    async def read(self, batch: Sequence[Lookup]) -> tuple[int, list[Found | None]]:
        query, reused = f"SELECT ({STAMP}), planloom_read(%s)", self._cursor is not None
        try:
            stamp, answers = await self._call(query, batch)
        except Unavailable:
            if not reused:
                raise
            # The connection may date from before a restart, and a read is safe to repeat.
            stamp, answers = await self._call(query, batch)
        return stamp, [each and Found(*each) for each in answers]

    async def _call(self, query: str, batch: Sequence[object]) -> tuple[Any, ...]:
        try:
            async with asyncio.timeout(ANSWER_SECONDS):
                if self._cursor is None:
                    opened = await psycopg.AsyncConnection.connect(autocommit=True, **self._parameters)
                    set_json_loads(orjson.loads, opened)
                    self._cursor = opened.cursor()
                await self._cursor.execute(query, [Jsonb(batch, orjson.dumps)])
                (row,) = await self._cursor.fetchall()
                return row
        except (psycopg.OperationalError, psycopg.errors.ReadOnlySqlTransaction, TimeoutError) as error:
            await self.close()
            raise Unavailable("The database cannot be reached. Try again shortly.") from error

    async def close(self) -> None:
        if self._cursor is not None:
            await self._cursor.connection.close()
            self._cursor = None
