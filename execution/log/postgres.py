"""Writes a batch of commits to PostgreSQL in one statement, on a connection of its own."""

import asyncio
from collections.abc import Sequence

import orjson
import psycopg
from django.db import connection
from psycopg.types.json import Jsonb

from execution.log.commits import Commit, Result
from tenants.problems import Unavailable

WRITE_SECONDS = 10


class PostgresWriter:
    def __init__(self) -> None:
        self._parameters = connection.get_connection_params()
        for django_only in ("cursor_factory", "context"):
            del self._parameters[django_only]
        self._connection: psycopg.AsyncConnection[tuple[list[Result]]] | None = None

    async def write(self, batch: Sequence[Commit]) -> list[Result]:
        try:
            async with asyncio.timeout(WRITE_SECONDS):
                if self._connection is None:
                    self._connection = await psycopg.AsyncConnection.connect(
                        autocommit=True, **self._parameters
                    )
                # The function is defined in the first migration.
                cursor = await self._connection.execute(
                    "SELECT planloom_commit(%s)", [Jsonb(batch, orjson.dumps)]
                )
                ((results,),) = await cursor.fetchall()
                return results
        except (psycopg.OperationalError, psycopg.errors.ReadOnlySqlTransaction, TimeoutError) as error:
            await self.close()
            raise Unavailable("The database cannot be reached. Try again shortly.") from error

    async def close(self) -> None:
        if self._connection is not None:
            await self._connection.close()
            self._connection = None
