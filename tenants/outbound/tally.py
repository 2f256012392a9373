"""Counts calls to tenant-supplied URLs for the residency report, without making a call wait for it."""

import asyncio
import logging
from collections import Counter
from contextlib import suppress
from datetime import UTC, date, datetime
from typing import Literal, NamedTuple

from django import db
from django.db.models import F

from tenants.models import HostCalls
from tenants.scope import as_tenant
from tenants.threads import in_thread

logger = logging.getLogger(__name__)

Purpose = Literal["member", "tool", "webhook", "research"]

FLUSH_SECONDS = 2


class _Row(NamedTuple):
    tenant_id: int
    day: date
    purpose: Purpose
    host: str
    sent: bool


class Tally:
    """One per event loop."""

    def __init__(self) -> None:
        self._counts: Counter[_Row] = Counter()
        self._closing = asyncio.Event()
        self._writer: asyncio.Task[None] | None = None

    def count(self, tenant: int, purpose: Purpose, host: str, *, sent: bool) -> None:
        self._counts[_Row(tenant, datetime.now(UTC).date(), purpose, host[:253], sent)] += 1
        if self._writer is None or self._writer.done():
            self._writer = asyncio.create_task(self._write_soon())

    async def close(self) -> None:
        self._closing.set()
        if self._writer:
            await self._writer
        self._closing.clear()

    async def _write_soon(self) -> None:
        while self._counts:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._closing.wait(), FLUSH_SECONDS)
            batch, self._counts = self._counts, Counter()
            try:
                await in_thread(_add)(batch)
            except db.Error as error:
                if self._closing.is_set():
                    logger.error("%d outbound calls were not recorded: %s", batch.total(), error)
                else:
                    self._counts.update(batch)


@db.transaction.atomic
def _add(batch: Counter[_Row]) -> None:
    # In one order, so that two workers cannot deadlock.
    for row, calls in sorted(batch.items()):
        with as_tenant(row.tenant_id):
            counted = HostCalls.objects.filter(**row._asdict())
            if not counted.update(calls=F("calls") + calls):
                HostCalls.objects.get_or_create(**row._asdict())
                counted.update(calls=F("calls") + calls)
