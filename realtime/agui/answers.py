"""A run's answers to the interrupts of the one before it. A missing answer is never consent."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any
from uuid import UUID

from execution.access import find_stream
from execution.conversations.answering import CardAnswer, order_answering
from execution.conversations.shapes import Card
from execution.core.orders import Order, decide
from execution.log.journal import Journal
from execution.plans.commands import Cancel
from execution.plans.machine import PLAN
from execution.plans.state import Plan
from execution.reviews.actions import NewVerdict, order_steering, resumption, verdict_of
from realtime.agui.interrupts import is_for_user
from realtime.agui.requests import ResumeEntry
from tenants.access.callers import Caller
from tenants.fields import Closed
from tenants.problems import Forbidden, Invalid, NotFound, StaleRevision, WrongStage, parse
from tenants.threads import in_thread

#: The interrupt is closed, or was never raised. Refusing its answer would block the thread for good.
UNWANTED = (WrongStage, StaleRevision, NotFound)


class YesOrNo(Closed, strict=True):
    approved: bool


class Answers:
    def __init__(self, journal: Journal, conversation: str, cards: Sequence[Card], caller: Caller) -> None:
        self._journal, self._conversation, self._caller = journal, conversation, caller
        self._cards = {card["id"]: card for card in cards}
        self.any_given = False

    async def give(self, entries: Sequence[ResumeEntry]) -> list[str]:
        """Returns the ids of those that nothing was waiting for."""
        orders, unused = [], []
        # All are decided before any is committed, so that a refusal leaves nothing half done.
        for index, entry in enumerate(entries):
            try:
                if order := await self._order(entry):
                    decide(await self._journal.head(order.machine, order.stream), order)
                    orders.append((entry.interrupt_id, order))
            except Invalid as invalid:
                place = f"resume[{index}].payload"
                faults = [replace(each, place=f"{place}.{each.place}".rstrip(".")) for each in invalid.faults]
                raise Invalid(faults) from None
            except UNWANTED:
                unused.append(entry.interrupt_id)
        for id, order in orders:
            try:
                await self._journal.submit(order)
                self.any_given = True
            except UNWANTED:
                unused.append(id)
        return unused

    async def _order(self, entry: ResumeEntry) -> Order[Any] | None:
        if (card := self._cards.get(entry.interrupt_id)) is None:
            return await self._plan_order(entry) if entry.status == "resolved" else None
        if (answer := _card_answer(card, entry)) is None:
            return None
        return await order_answering(self._journal, self._conversation, card["id"], answer, self._caller)

    async def _plan_order(self, entry: ResumeEntry) -> Order[Plan]:
        try:
            kind, id, revision = entry.interrupt_id.split(":")
            plan, seen = str(UUID(id)), int(revision)
        except ValueError:
            raise NotFound("interrupt") from None
        row = await in_thread(find_stream)(self._caller, "plan", plan)
        if str(row.conversation) != self._conversation or kind not in ("review", "stalled"):
            raise NotFound("interrupt")
        if kind == "review":
            given = {**entry.payload, "revision": seen} if isinstance(entry.payload, dict) else entry.payload
            return await order_steering(
                self._journal, plan, verdict_of(parse(NewVerdict, given), self._caller)
            )
        if parse(YesOrNo, entry.payload).approved:
            return await order_steering(self._journal, plan, resumption(self._caller))
        if not (row.view or {}).get("stalled"):
            raise WrongStage
        return Order(PLAN, plan, [Cancel(actor=self._caller.actor)])


def _card_answer(card: Card, entry: ResumeEntry) -> CardAnswer | None:
    if not is_for_user(card):
        raise Forbidden("Only the tenant's staff can answer this approval, and not through AG-UI.")
    cancelled = entry.status == "cancelled"
    if card["kind"] == "form":
        return None if cancelled else parse(CardAnswer, entry.payload)
    return CardAnswer(accept=not cancelled and parse(YesOrNo, entry.payload).approved)
