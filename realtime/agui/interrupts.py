"""Cards and reviews as interrupts, and the next run's answers to them. A missing answer is never consent."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import Any
from uuid import UUID

from execution.access import find_stream
from execution.conversations.answering import CardAnswer, answer_card
from execution.conversations.shapes import Card, Field
from execution.log.journal import Journal
from execution.plans.actions import stop_plan
from execution.plans.commands import Cancel
from execution.plans.shapes import PlanView
from execution.reviews import actions as reviews
from execution.reviews.actions import NewVerdict
from realtime.agui.requests import ResumeEntry
from tenants.access.callers import Caller
from tenants.fields import Closed
from tenants.problems import Fault, Forbidden, Invalid, NotFound, StaleRevision, WrongStage, parse
from tenants.threads import in_thread

Json = dict[str, Any]
Deed = Callable[[], Awaitable[object]]

YES_OR_NO = {"type": "object", "properties": {"approved": {"type": "boolean"}}, "required": ["approved"]}
FIELD_TYPES: dict[str, Json] = {"number": {"type": "number"}, "date": {"type": "string", "format": "date"}}


class YesOrNo(Closed, strict=True):
    approved: bool


def is_for_user(card: Card) -> bool:
    return card.get("audience") != "staff"


def of_card(card: Card) -> Json:
    form = card["kind"] == "form"
    return {
        "id": card["id"],
        "reason": "input_required" if form else "confirmation",
        "message": card["title"],
        "responseSchema": _form_schema(card) if form else YES_OR_NO,
        "metadata": {"card": card},
    }


def of_plan(plan: PlanView) -> Json | None:
    """None unless it waits for a person's word."""
    schema: Json
    if "execute" in plan["actions"]:
        kind, properties = "review", {"verdict": {"enum": plan["actions"]}, "text": {"type": "string"}}
        schema = {"type": "object", "properties": properties, "required": ["verdict"]}
    elif "resume" in plan["actions"]:
        kind, schema = "stalled", YES_OR_NO
    else:
        return None
    return {
        "id": f"{kind}:{plan['id']}:{plan['revision']}",
        "reason": "confirmation",
        "message": f"{plan['title']}: {plan['banner']}",
        "responseSchema": schema,
        "metadata": {"plan": plan["id"]},
    }


def _form_schema(card: Card) -> Json:
    values = {"type": "object", "properties": {field["id"]: _field_schema(field) for field in card["fields"]}}
    actions = {"action": {"enum": card["actions"]}} if card["actions"] else {}
    return {"type": "object", "properties": {"values": values, **actions}}


def _field_schema(field: Field) -> Json:
    kind = {"enum": field["options"]} if field["options"] else FIELD_TYPES.get(field["type"])
    return {"title": field["label"], **(kind or {"type": "string"})}


class Answers:
    def __init__(self, journal: Journal, conversation: str, cards: Sequence[Card], caller: Caller) -> None:
        self._journal, self._conversation, self._caller = journal, conversation, caller
        self._cards = {card["id"]: card for card in cards}

    async def give(self, entries: Sequence[ResumeEntry]) -> list[str]:
        """Returns the ids of those that came too late. Refusing them would block the thread for good."""
        deeds, late = [], []
        # All are read before any is acted on, so that one which is misshapen leaves nothing half done.
        for index, entry in enumerate(entries):
            try:
                deeds.append((entry.interrupt_id, await self._deed(entry)))
            except Invalid as invalid:
                place = f"resume[{index}].payload"
                faults = [Fault(f.code, f"{place}.{f.place}".rstrip("."), f.detail) for f in invalid.faults]
                raise Invalid(faults) from None
            except WrongStage:
                late.append(entry.interrupt_id)
        for id, deed in deeds:
            try:
                if deed:
                    await deed()
            except (WrongStage, StaleRevision):
                late.append(id)
        return late

    async def _deed(self, entry: ResumeEntry) -> Deed | None:
        if entry.interrupt_id.startswith("card-"):
            answer = self._card_answer(entry)
            give = partial(answer_card, self._journal, self._conversation, entry.interrupt_id)
            return partial(give, answer, self._caller) if answer else None
        return await self._plan_deed(entry) if entry.status == "resolved" else None

    def _card_answer(self, entry: ResumeEntry) -> CardAnswer | None:
        cancelled = entry.status == "cancelled"
        if (card := self._cards.get(entry.interrupt_id)) is None:
            if cancelled:
                return None
            raise WrongStage
        if not is_for_user(card):
            raise Forbidden("Only the tenant's staff can answer this approval, and not through AG-UI.")
        if card["kind"] == "form":
            return None if cancelled else parse(CardAnswer, entry.payload)
        return CardAnswer(accept=not cancelled and parse(YesOrNo, entry.payload).approved)

    async def _plan_deed(self, entry: ResumeEntry) -> Deed:
        try:
            kind, id, revision = entry.interrupt_id.split(":")
            plan, seen = str(UUID(id)), int(revision)
        except ValueError:
            raise NotFound("interrupt") from None
        row = await in_thread(find_stream)(self._caller, "plan", plan)
        if str(row.conversation) != self._conversation or kind not in ("review", "stalled"):
            raise NotFound("interrupt")
        steer = partial(reviews.steer, self._journal, plan)
        if kind == "review":
            given = {**entry.payload, "revision": seen} if isinstance(entry.payload, dict) else entry.payload
            return partial(steer, reviews.verdict_of(parse(NewVerdict, given), self._caller))
        if parse(YesOrNo, entry.payload).approved:
            return partial(steer, reviews.resumption(self._caller))
        if not (row.view or {}).get("stalled"):
            raise WrongStage
        return partial(stop_plan, self._journal, plan, Cancel(actor=self._caller.actor))
