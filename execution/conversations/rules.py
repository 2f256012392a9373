"""What a command does to a conversation, and when its next turn begins."""

from execution import wording
from execution.conversations import commands as c
from execution.conversations import events as e
from execution.conversations.state import Conversation
from execution.core.vocabulary import GiveUp, Interrupt
from tenants.problems import TooFast

MAX_WAITING = 100
MAX_PLANS = 200
ROUTING_ATTEMPTS = 2


def start(command: c.StartConversation) -> list[e.ConversationEvent]:
    return [
        e.ConversationStarted(
            agent=command.agent, user=command.user, locale=command.locale, facts=command.facts
        )
    ]


def decide(chat: Conversation, command: c.ConversationCommand) -> list[e.ConversationEvent]:
    match command:
        case c.PostMessage(text, client_id):
            if len(chat.waiting) >= MAX_WAITING:
                raise TooFast(
                    f"{MAX_WAITING} messages are already waiting. Wait for a reply, then send it again."
                )
            return [
                e.MessageReceived(seq=chat.messages + 1, turn=chat.turns + 1, text=text, client_id=client_id)
            ]
        case c.StartPlan():
            return _start_plan(chat, command)
        case c.FailRouting(turn):
            if not _is_routing(chat, turn):
                return []
            failed = e.RoutingFailed(turn=turn, error=command.error)
            if command.worth_retrying and chat.routing_attempts < ROUTING_ATTEMPTS:
                return [failed]
            return [failed, _reply(chat, turn, command.reply)]
        case c.EndTurn():
            return [_reply(chat, command.turn, command.reply)]
        case c.CancelRouting():
            return [_reply(chat, chat.waiting[0], wording.ENDINGS["cancelled"])] if _up_next(chat) else []
        case Interrupt():
            return (
                [e.RoutingFailed(turn=chat.waiting[0], error="The worker stopped.")] if chat.routing else []
            )
        case GiveUp():
            return [_reply(chat, chat.waiting[0], wording.ENDINGS["gave_up"])] if _up_next(chat) else []


def begin(chat: Conversation) -> list[e.ConversationEvent]:
    return [e.RoutingStarted(turn=chat.waiting[0])] if _up_next(chat) and not chat.routing else []


def outstanding(chat: Conversation) -> list[c.RouteTurn]:
    return [c.RouteTurn(chat.waiting[0], chat.routing_attempts)] if chat.routing else []


def _start_plan(chat: Conversation, command: c.StartPlan) -> list[e.ConversationEvent]:
    if command.answers is None:
        if len(chat.plans) >= MAX_PLANS:
            raise TooFast(f"{MAX_PLANS} plans are already running in this conversation. Wait for one to end.")
        return [e.PlanAnnounced(turn=chat.turns + 1, plan=command.plan)]
    turn, routing = command.answers
    if not _is_routing(chat, turn):
        # The turn was cancelled while the model was deciding.
        return []
    return [e.Routed(turn=turn, **vars(routing)), e.PlanAnnounced(turn=turn, plan=command.plan)]


def _up_next(chat: Conversation) -> bool:
    """Whether a message is waiting with no earlier turn still open."""
    return bool(chat.waiting) and all(turn > chat.waiting[0] for turn in chat.plans.values())


def _is_routing(chat: Conversation, turn: int) -> bool:
    return chat.routing and chat.waiting[0] == turn


def _reply(chat: Conversation, turn: int, text: str) -> e.Replied:
    return e.Replied(seq=chat.messages + 1, turn=turn, text=text)
