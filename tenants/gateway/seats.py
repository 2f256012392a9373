"""Holds an endpoint to its `max_concurrent`, over all processes, and shares it fairly between tenants.

Each call has a ticket in the database. A ticket with a seat may call, and no two have the same seat.
"""

import asyncio
import logging
import time
from collections import Counter
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from contextvars import Context
from datetime import timedelta
from uuid import UUID, uuid4

from django import db
from django.conf import settings
from django.db.models import Q
from django.db.models.functions import Now

from telemetry.metrics import SEAT_WAITS
from tenants.models import CallTicket, Endpoint
from tenants.scope import across_tenants, current_tenant
from tenants.threads import in_thread

logger = logging.getLogger(__name__)

LOOK_SECONDS = 0.05
RENEW_SECONDS = 0.4
#: A silent process keeps its seats for a lease, but its place in the queue only for this long.
PLACE_KEPT = timedelta(seconds=1.5)


class Usher:
    """Keeps this process's tickets for one endpoint in step with its calls."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._process = uuid4()
        self._calls: dict[UUID, tuple[int, asyncio.Event]] = {}
        self._changed = asyncio.Event()
        self._task: asyncio.Task[None] | None = None
        self._renewed_at = 0.0

    @asynccontextmanager
    async def seat(self) -> AsyncIterator[None]:
        ticket, seated = uuid4(), asyncio.Event()
        self._calls[ticket] = current_tenant(), seated
        self._changed.set()
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._attend(), context=Context())
        try:
            with SEAT_WAITS.labels(self._endpoint.name).time():
                await seated.wait()
            yield
        finally:
            del self._calls[ticket]
            self._changed.set()

    async def close(self) -> None:
        if self._task:
            await self._task

    async def _attend(self) -> None:
        while self._calls or self._changed.is_set():
            self._changed.clear()
            calls = dict(self._calls)
            try:
                for ticket in await in_thread(self._reconcile)({id: call[0] for id, call in calls.items()}):
                    calls[ticket][1].set()
            except db.Error as error:
                logger.warning("Could not queue for endpoint %s: %r", self._endpoint.name, error)
                await asyncio.sleep(RENEW_SECONDS)
            waiting = not all(seated.is_set() for _, seated in self._calls.values())
            with suppress(TimeoutError):
                async with asyncio.timeout(LOOK_SECONDS if waiting else RENEW_SECONDS * bool(self._calls)):
                    await self._changed.wait()

    def _reconcile(self, calls: Mapping[UUID, int]) -> set[UUID]:
        """Returns the calls that may go ahead."""
        with across_tenants():
            limit = Endpoint.objects.filter(id=self._endpoint.id).values_list("max_concurrent").first()
            if limit is None or limit[0] is None:
                self._keep_tickets({})
                return set(calls)
            self._keep_tickets(calls)
            return self._take_seats(limit[0]) & calls.keys()

    def _keep_tickets(self, calls: Mapping[UUID, int]) -> None:
        tickets = CallTicket.objects.filter(endpoint=self._endpoint)
        own = tickets.filter(process=self._process)
        if time.monotonic() - self._renewed_at > RENEW_SECONDS:
            own.update(seen_at=Now())
            tickets.filter(seen_at__lt=Now() - timedelta(seconds=settings.LEASE_SECONDS)).delete()
            self._renewed_at = time.monotonic()
        stored = set(own.values_list("call", flat=True))
        if ended := stored - calls.keys():
            own.filter(call__in=ended).delete()
        CallTicket.objects.bulk_create(
            CallTicket(tenant_id=tenant, endpoint=self._endpoint, process=self._process, call=call)
            for call, tenant in calls.items()
            if call not in stored
        )

    def _take_seats(self, limit: int) -> set[UUID]:
        tickets = CallTicket.objects.filter(endpoint=self._endpoint)
        present = tickets.filter(Q(seat__isnull=False) | Q(seen_at__gte=Now() - PLACE_KEPT)).order_by("id")
        rows = list(present)
        seated = [row for row in rows if row.seat is not None]
        # A tenant's nth call comes after every other tenant's earlier ones, so a flood cannot fill the queue.
        # Among equals the tenant that asks for least goes first, or a flood would keep each seat it frees.
        ahead, queue = Counter(row.tenant_id for row in seated), []
        asked = Counter(row.tenant_id for row in rows)
        for row in rows:
            if row.seat is None:
                queue.append((ahead[row.tenant_id], asked[row.tenant_id], row.id, row))
                ahead[row.tenant_id] += 1
        taken = {row.seat for row in seated}
        free = (seat for seat in range(limit) if seat not in taken)
        going = {row.call for row in seated}
        for (*_, row), seat in zip(sorted(queue)[: max(limit - len(seated), 0)], free, strict=False):
            # Another process may have seen the queue differently, and been quicker.
            with suppress(db.IntegrityError):
                if row.process == self._process and tickets.filter(id=row.id).update(seat=seat):
                    going.add(row.call)
        return going
