"""The rules of cards: the current step's form, the offers that precede all drafting, and approvals."""

from execution.conversations import commands as c
from execution.conversations import events as e
from execution.conversations.shapes import Card
from execution.conversations.state import Conversation, OpenCard
from execution.wording import say, words_of
from tenants.problems import NotFound, WrongStage

Events = list[e.ConversationEvent]


def find_card(chat: Conversation, id: str) -> OpenCard:
    for each in chat.cards.values():
        if each.card["id"] == id:
            return each
    if id in (f"card-{number + 1}" for number in range(chat.cards_opened)):
        raise WrongStage("This card is no longer open.")
    raise NotFound("card")


def approval_of(chat: Conversation, id: str) -> tuple[str, int]:
    """The plan and the number of the request behind an open approval card."""
    plan, _, number = next(slot for slot, each in chat.cards.items() if each.card["id"] == id).partition("/")
    return plan, int(number)


def close_all(chat: Conversation) -> Events:
    return [e.CardClosed(slot=slot) for slot in ("form", "offer") if slot in chat.cards]


def decide(chat: Conversation, command: c.CardCommand) -> Events:
    match command:
        case c.ShowForm(plan, card):
            if chat.guides[-1:] != (plan,):
                return []
            return [*close_all(chat), _open(chat, card, command.subject)] if card else close_all(chat)
        case c.ShowApproval(plan, number, card):
            slot = f"{plan}/{number}"
            return [_open(chat, card, None, slot)] if card else [e.CardClosed(slot=slot)]
        case c.SubmitForm():
            plan = str(find_card(chat, command.card).card["plan"])
            answered = e.CardAnswered(card=command.card, declined=False, at=command.at)
            if plan in chat.plans:
                return [answered]
            return [answered, e.TurnHandedOver(turn=chat.turns + 1, plan=plan, has_message=False)]
        case c.DeclineOffer():
            find_card(chat, command.card)
            return [
                e.CardAnswered(card=command.card, declined=True, at=command.at),
                e.CardClosed(slot="offer"),
            ]
        case c.WithdrawOffer():
            find_card(chat, command.card)
            sorry = say(chat.locale, "offer_withdrawn")
            return [
                e.CardClosed(slot="offer"),
                e.Replied(seq=chat.messages + 1, turn=chat.turns + 1, text=sorry),
            ]
        case c.RecordJudgement(turn, scores):
            judged = e.Judged(turn=turn, scores=scores)
            if not (scores and scores.deserve_offer) or chat.guides or chat.silent_until:
                return [judged]
            return [judged, _offer(chat, words_of(chat.locale)["offer"], command.subject)]
        case c.RecordExpansion():
            if not command.allowed or chat.silent_until:
                return [e.ExpansionWeighed()]
            form = chat.cards["form"]
            title = words_of(chat.locale)["offer_for_step"].format(title=form.card["title"])
            return [
                e.ExpansionWeighed(),
                _offer(chat, title, form.subject, form.card["plan"], form.card["step"]),
            ]


def _offer(
    chat: Conversation, title: str, subject: str | None, plan: str | None = None, step: str | None = None
) -> e.CardOpened:
    card: Card = {
        "id": "",
        "kind": "offer",
        "title": title,
        "plan": plan,
        "step": step,
        "fields": [],
        "actions": [],
    }
    return _open(chat, card, subject)


def _open(chat: Conversation, card: Card, subject: str | None, slot: str | None = None) -> e.CardOpened:
    return e.CardOpened(
        slot=slot or card["kind"], card={**card, "id": f"card-{chat.cards_opened + 1}"}, subject=subject
    )
