"""Writes the billing rows of model calls. Those that end during one write share the next."""

import asyncio
import logging

from django import db

from tenants.gateway.calls import Usage
from tenants.models import ModelCall
from tenants.scope import across_tenants, current_tenant
from tenants.threads import in_thread

logger = logging.getLogger(__name__)

COLUMNS = ("tenant_id", "conversation", *Usage.model_fields)
ROW = f"({', '.join(['%s'] * len(COLUMNS))})"
ROWS_AT_ONCE = 500

Bill = tuple[int, str, Usage]


class Bills:
    def __init__(self) -> None:
        self._unwritten: list[tuple[Bill, asyncio.Event]] = []
        self._writer: asyncio.Task[None] | None = None

    async def add(self, usage: Usage, conversation: str) -> None:
        """The provider charges for a call that we abandon, so cancelling this does not stop the write."""
        written = asyncio.Event()
        self._unwritten.append(((current_tenant(), conversation, usage), written))
        if self._writer is None or self._writer.done():
            self._writer = asyncio.create_task(self._write_all())
        await written.wait()

    async def close(self) -> None:
        if self._writer:
            await self._writer

    async def _write_all(self) -> None:
        while batch := self._unwritten[:ROWS_AT_ONCE]:
            del self._unwritten[: len(batch)]
            try:
                await in_thread(_insert)([bill for bill, _ in batch])
            except db.Error:
                # Raising would discard answers that are already paid for, and have them bought again.
                for (tenant, conversation, usage), _ in batch:
                    logger.exception(
                        "A call of tenant %s in conversation %s was not billed: %s",
                        tenant,
                        conversation,
                        usage,
                    )
            finally:
                for _, written in batch:
                    written.set()


def _insert(bills: list[Bill]) -> None:
    # Not `bulk_create`, which would cost more than the rest of the gateway.
    values = [
        value
        for tenant, conversation, usage in bills
        for value in (tenant, conversation.replace("-", ""), *vars(usage).values())
    ]
    with across_tenants(), db.connection.cursor() as cursor:
        rows = ", ".join([ROW] * len(bills))
        cursor.execute(
            f"INSERT INTO {ModelCall._meta.db_table} ({', '.join(COLUMNS)}) VALUES {rows}",
            values,
        )
