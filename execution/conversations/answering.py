"""Answering a card, over REST and the socket alike."""

from datetime import UTC, datetime
from typing import Any, Literal
from uuid import uuid4

from pydantic import Field

from execution.conversations import commands as c
from execution.conversations.cards import approval_of, find_card
from execution.conversations.machine import CONVERSATION
from execution.conversations.shapes import Card
from execution.conversations.state import Conversation, OpenCard
from execution.conversations.uploads import name_of_upload
from execution.conversations.view import open_cards
from execution.core.orders import Order
from execution.core.vocabulary import Command
from execution.log.journal import Journal
from execution.plans.commands import AnswerApproval
from execution.plans.machine import PLAN
from execution.walks.ticks import Tick, explain, tick_of
from execution.wording import words_of
from planning.agents.lookup import find_agent
from planning.checklists.doubts import Unclear
from planning.checklists.items import Item
from tenants.access.callers import STAFF, Caller
from tenants.features import may_plan_dynamically
from tenants.fields import Closed, Name, Scalar
from tenants.problems import Fault, Forbidden, Invalid
from tenants.threads import in_thread


class CardAnswer(Closed):
    accept: bool | None = Field(None, description="For an offer or an approval. On a form: Continue.")
    values: dict[Name, Scalar] | None = Field(None, max_length=100, description="By field id.")
    action: Literal["back", "leave", "skip"] | None = None


async def answer_card(
    journal: Journal, conversation: str, card: str, answer: CardAnswer, caller: Caller
) -> list[Card]:
    """Returns the cards that are open afterwards."""
    await journal.submit(await order_answering(journal, conversation, card, answer, caller))
    return open_cards((await journal.head(CONVERSATION, conversation, fresh=False)).state)


async def order_answering(
    journal: Journal, conversation: str, card: str, answer: CardAnswer, caller: Caller
) -> Order[Any]:
    """Reads the answer, and changes nothing."""
    chat = (await journal.head(CONVERSATION, conversation)).state
    found, actor = find_card(chat, card), caller.actor
    if found.card["kind"] == "form":
        ticks = await in_thread(_form_ticks)(conversation, chat.locale, found.card, answer)
        return Order(CONVERSATION, conversation, [c.SubmitForm(card, ticks, answer.action, actor=actor)])
    if answer.accept is None:
        raise Invalid([Fault("bad_shape", "accept", "This card is answered with true or false.")])
    if found.card["kind"] == "offer":
        return Order(CONVERSATION, conversation, [await in_thread(_offer_answer)(chat, found, answer, actor)])
    if found.card.get("audience") == "staff" and caller.role not in STAFF:
        raise Forbidden("Only the tenant's staff can answer this approval.")
    plan, number = approval_of(chat, card)
    return Order(PLAN, plan, [AnswerApproval(number, answer.accept, actor=actor)])


def _offer_answer(chat: Conversation, offer: OpenCard, answer: CardAnswer, actor: str) -> Command:
    card = offer.card["id"]
    if not answer.accept:
        return c.DeclineOffer(card, actor=actor)
    if not may_plan_dynamically():
        return c.WithdrawOffer(card)
    agent, request = find_agent(chat.agent), offer.subject or ""
    return c.StartPlan(
        plan=str(uuid4()), agent=agent, route="guided", request=request, graph=None, accepts=card, actor=actor
    )


def _form_ticks(conversation: str, locale: str | None, form: Card, answer: CardAnswer) -> dict[str, Tick]:
    if answer.accept is False or bool(answer.action) == bool(answer.accept or answer.values is not None):
        raise Invalid(
            [Fault("bad_shape", "", "A form takes values, or an action, or accept: true to go on.")]
        )
    items = {field["id"]: Item.model_validate(field) for field in form["fields"]}
    ticks, faults, today = {}, [], datetime.now(UTC).date()
    for id, value in (answer.values or {}).items():
        place, words = f"values.{id}", str(value).strip()
        if (item := items.get(id)) is None:
            faults.append(Fault("unknown_field", place, "This form has no such field."))
        elif value is None or not words:
            continue
        elif item.type == "file":
            if name := name_of_upload(conversation, words):
                ticks[id] = Tick(value=words, shown=name, evidence=name, source="file", on=today)
            else:
                faults.append(Fault("no_file", place, words_of(locale)["doubt_no_file"]))
        else:
            try:
                ticks[id] = tick_of(item, value, "form", locale=locale, today=today)
            except Unclear as unclear:
                faults.append(Fault(unclear.doubt, place, explain(unclear, item, locale)))
    if faults:
        raise Invalid(faults)
    return ticks
