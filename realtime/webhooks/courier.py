"""Sends deliveries. Each webhook has a lane of its own, so that a slow receiver holds up no other."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from execution.models import Delivery
from execution.runtime import in_background
from execution.upkeep import TIDY_SECONDS, attempt, every, in_batches
from realtime.webhooks.attempts import (
    ANSWER_SECONDS,
    Result,
    claim,
    prune_batch,
    record,
    webhooks_with_work,
)
from realtime.webhooks.collecting import collect_batch
from tenants.outbound.guard import Outbound, OutboundError, Reach
from tenants.outbound.signing import NoSigningSecret, signer
from tenants.scope import as_tenant
from tenants.text import storable
from tenants.threads import in_thread

ROUND_SECONDS = 1
MAX_ANSWER_BYTES = 1_000_000


class Courier:
    def __init__(self) -> None:
        self._outbound = Outbound()
        self.lanes: dict[int, asyncio.Task[None]] = {}

    async def make_round(self) -> None:
        await in_batches(collect_batch)
        for webhook, tenant in await in_thread(webhooks_with_work)():
            if webhook not in self.lanes:
                with as_tenant(tenant):
                    self.lanes[webhook] = asyncio.create_task(self._keep_lane(webhook))

    async def close(self) -> None:
        """What was under way is sent again once its claim has run out."""
        for lane in (lanes := list(self.lanes.values())):
            lane.cancel()
        await asyncio.gather(*lanes, return_exceptions=True)
        await self._outbound.close()

    async def _keep_lane(self, webhook: int) -> None:
        try:
            await attempt(partial(self._drain, webhook))
        finally:
            del self.lanes[webhook]

    async def _drain(self, webhook: int) -> None:
        while deliveries := await in_thread(claim)(webhook):
            await asyncio.gather(*(attempt(partial(self._deliver, each)) for each in deliveries))

    async def _deliver(self, delivery: Delivery) -> None:
        await in_thread(record)(delivery, await self._send(delivery))

    async def _send(self, delivery: Delivery) -> Result:
        try:
            answer = await self._outbound.post_json(
                delivery.webhook.url,
                delivery.body,
                reach=Reach.of(delivery.tenant),
                headers={},
                sign=signer(delivery.tenant, str(delivery.message)),
                seconds=ANSWER_SECONDS,
                max_bytes=MAX_ANSWER_BYTES,
                purpose="webhook",
            )
        except (OutboundError, NoSigningSecret) as trouble:
            return Result(None, storable(str(trouble)))
        if 200 <= answer.status < 300:
            return Result(answer.status)
        advice = " Redirects are not followed." if 300 <= answer.status < 400 else ""
        return Result(answer.status, f"The receiver answered {answer.status}.{advice}", answer.retry_after)


async def prune() -> None:
    while await in_thread(prune_batch)():
        pass


@asynccontextmanager
async def sending_webhooks() -> AsyncIterator[None]:
    courier = Courier()
    try:
        async with (
            in_background(every(ROUND_SECONDS, courier.make_round)),
            in_background(every(TIDY_SECONDS, prune)),
        ):
            yield
    finally:
        await courier.close()
