"""Stopping a plan, over REST and the socket alike."""

import asyncio
from contextlib import suppress

from execution.core.machine import Head
from execution.core.orders import Order
from execution.log.journal import Journal
from execution.plans.commands import Cancel, StopTurn
from execution.plans.machine import PLAN
from execution.plans.state import Plan

CANCEL_SECONDS = 2


async def stop_plan(journal: Journal, plan: str, command: Cancel | StopTurn) -> Head[Plan]:
    head = (await journal.submit(Order(PLAN, plan, [command]))).head
    # A reply in progress is ended by its driver, which may be in another process.
    with suppress(TimeoutError):
        async with asyncio.timeout(CANCEL_SECONDS):
            while head.state.stopping and not head.state.ended:
                await asyncio.sleep(0.05)
                head = await journal.head(PLAN, plan)
    return head
