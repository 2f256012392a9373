"""Writes the billing rows of model calls. Those that end during one write share the next."""

import asyncio
import logging
from datetime import UTC, datetime

from django import db

from tenants.gateway.calls import Usage
from tenants.models import ModelCall
from tenants.scope import across_tenants, current_tenant
from tenants.threads import in_thread

logger = logging.getLogger(__name__)

COLUMNS = ("at", "tenant_id", "conversation", *Usage.model_fields)
ROW = f"({', '.join(['%s'] * len(COLUMNS))})"
ROWS_AT_ONCE = 500
RETRY_SECONDS = 1

Bill = tuple[int, str, Usage]


class Bills:
    def __init__(self) -> None:
        self._unwritten: list[tuple[Bill, asyncio.Event]] = []
        self._writer: asyncio.Task[None] | None = None
        self._retries: set[asyncio.Task[None]] = set()
        self._closing = False

    async def add(self, usage: Usage, conversation: str) -> None:
        """The provider charges for a call that we abandon, so cancelling this does not stop the write."""
        written = asyncio.Event()
        self._unwritten.append(((current_tenant(), conversation, usage), written))
        if self._writer is None or self._writer.done():
            self._writer = asyncio.create_task(self._write_all())
        await written.wait()

    async def close(self) -> None:
        self._closing = True
        if self._writer:
            await self._writer
        await asyncio.gather(*self._retries)

    async def _write_all(self) -> None:
        while batch := self._unwritten[:ROWS_AT_ONCE]:
            del self._unwritten[: len(batch)]
            bills, at = [bill for bill, _ in batch], datetime.now(UTC)
            try:
                await in_thread(_insert)(bills, at)
            except db.Error:
                # Raising would discard answers that are already paid for, and have them bought again.
                self._retries.add(retry := asyncio.create_task(self._retry(bills, at)))
                retry.add_done_callback(self._retries.discard)
            finally:
                for _, written in batch:
                    written.set()

    async def _retry(self, bills: list[Bill], at: datetime) -> None:
        """Until the database is back, or this process stops."""
        while True:
            await asyncio.sleep(RETRY_SECONDS)
            try:
                return await in_thread(_insert_unless_stored)(bills, at)
            except db.Error as error:
                if self._closing or not isinstance(error, db.OperationalError | db.InterfaceError):
                    for bill in bills:
                        logger.exception("A call of tenant %s in conversation %s was not billed: %s", *bill)
                    return None


def _insert_unless_stored(bills: list[Bill], at: datetime) -> None:
    """A write whose answer was lost may have happened. It is one statement, so its first row tells."""
    tenant, conversation, _ = bills[0]
    with across_tenants():
        if not ModelCall.objects.filter(tenant=tenant, conversation=conversation, at=at).exists():
            _insert(bills, at)


def _insert(bills: list[Bill], at: datetime) -> None:
    # Not `bulk_create`, which would cost more than the rest of the gateway.
    stamp = db.connection.ops.adapt_datetimefield_value(at)
    values = [
        value
        for tenant, conversation, usage in bills
        for value in (stamp, tenant, conversation.replace("-", ""), *vars(usage).values())
    ]
    with across_tenants(), db.connection.cursor() as cursor:
        rows = ", ".join([ROW] * len(bills))
        cursor.execute(
            f"INSERT INTO {ModelCall._meta.db_table} ({', '.join(COLUMNS)}) VALUES {rows}",
            values,
        )
