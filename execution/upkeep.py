"""The chores that every web process does beside its requests. Any number may do them at once."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from functools import partial

from execution.catalog.updating import catalog_batch
from execution.catalog.usage import sum_up_past_days
from execution.log.journal import DATABASE_AWAY, Journal
from execution.privacy.erasure import remove_stray_uploads
from execution.privacy.retention import apply_retention
from tenants.models import Tenant
from tenants.scope import as_tenant
from tenants.threads import in_thread

logger = logging.getLogger(__name__)

CATALOG_SECONDS = 1
TIDY_SECONDS = 600
# A pass costs much the same however much it takes in, so a busy process makes fewer and larger ones.
REST_PER_SECOND_WORKED, LONGEST_REST = 10, 3


async def keep_up(journal: Journal) -> None:
    await asyncio.gather(every(CATALOG_SECONDS, update_catalog), every(TIDY_SECONDS, partial(tidy, journal)))


async def update_catalog() -> None:
    await in_batches(catalog_batch)


async def in_batches(batch: Callable[[int], int | None]) -> None:
    after: int | None = 0
    while after is not None:
        after = await in_thread(batch)(after)


async def tidy(journal: Journal) -> None:
    for tenant in await in_thread(lambda: list(Tenant.objects.values_list("id", flat=True)))():
        with as_tenant(tenant):
            for chore in (
                partial(apply_retention, journal),
                in_thread(remove_stray_uploads),
                in_thread(sum_up_past_days),
            ):
                await attempt(chore)


async def every(seconds: float, chore: Callable[[], Awaitable[None]]) -> None:
    while True:
        started = time.monotonic()
        await attempt(chore)
        rest = min(REST_PER_SECOND_WORKED * (time.monotonic() - started), LONGEST_REST)
        await asyncio.sleep(max(seconds, rest))


async def attempt(chore: Callable[[], Awaitable[None]]) -> None:
    try:
        await chore()
    except DATABASE_AWAY as error:
        logger.warning("Upkeep must wait for the database: %r", error)
    except Exception:
        logger.exception("A chore failed, and will be tried again.")
