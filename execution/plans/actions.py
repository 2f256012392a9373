"""What callers can do with a plan, over REST and the socket alike."""

import asyncio
from contextlib import suppress
from typing import NoReturn

from execution.core.machine import Head
from execution.core.orders import Order
from execution.log.journal import Journal
from execution.models import Stream
from execution.plans.commands import Cancel, StopTurn
from execution.plans.machine import PLAN
from execution.plans.state import Plan
from tenants.access.callers import STAFF, Caller
from tenants.problems import NotFound, WrongStage

CANCEL_SECONDS = 2


def find_plan(caller: Caller, id: str) -> Stream:
    row = Stream.objects.filter(id=id, kind="plan").first()
    if row is None or not caller.may_enter(str(row.conversation)) or not (row.view or caller.role in STAFF):
        raise NotFound("plan")
    return row


async def stop_plan(journal: Journal, plan: str, command: Cancel | StopTurn) -> Head[Plan]:
    head = (await journal.submit(Order(PLAN, plan, [command]))).head
    # A reply in progress is ended by its driver, which may be in another process.
    with suppress(TimeoutError):
        async with asyncio.timeout(CANCEL_SECONDS):
            while head.state.stopping and not head.state.ended:
                await asyncio.sleep(0.05)
                head = await journal.head(PLAN, plan)
    return head


def refuse_resume() -> NoReturn:
    raise WrongStage("This plan is not stalled. A plan resumes by itself when its worker is lost.")


def refuse_verdict() -> NoReturn:
    raise WrongStage("This plan is not in review. A plan runs as soon as it is valid.")
