"""What a command does to a conversation, and when its next turn begins."""

from execution.conversations import cards
from execution.conversations import commands as c
from execution.conversations import events as e
from execution.conversations.cards import Events
from execution.conversations.state import Conversation
from execution.core.vocabulary import GiveUp, Interrupt
from execution.wording import say
from planning.agents.budget import ROUTING_ATTEMPTS
from tenants.problems import TooFast, WrongStage

MAX_WAITING = 100
MAX_PLANS = 200


def start(command: c.StartConversation) -> Events:
    fields = {name: getattr(command, name) for name in e.ConversationStarted.model_fields}
    return [e.ConversationStarted(**fields)]


def decide(chat: Conversation, command: c.ConversationCommand) -> Events:
    match command:
        case c.PostMessage(text, client_id, plan, reviewing):
            if len(chat.waiting) >= MAX_WAITING:
                raise TooFast(f"{MAX_WAITING} messages are waiting. Wait for a reply, then send it again.")
            seq, turn = chat.messages + 1, chat.turns + 1
            return [
                e.MessageReceived(
                    seq=seq,
                    turn=turn,
                    text=text,
                    client_id=client_id,
                    at=command.at,
                    plan=plan,
                    reviewing=reviewing,
                    unattended=command.unattended,
                )
            ]
        case c.StartPlan():
            return _start_plan(chat, command)
        case c.FailRouting(turn):
            failed = e.RoutingFailed(turn=turn, error=command.error)
            if command.worth_retrying and chat.routing_attempts < ROUTING_ATTEMPTS:
                return [failed]
            return [failed, _reply(chat, turn, command.reply)]
        case c.ReplyAtOnce(turn, routing, reply):
            return [e.Routed(turn=turn, **vars(routing)), _reply(chat, turn, reply)]
        case c.EndTurn():
            return [_reply(chat, command.turn or chat.turns + 1, command.reply)]
        case c.EndGuide():
            return _end_guide(chat, command)
        case c.EndReviewedPlan():
            return [e.ReviewedPlanEnded(plan=command.plan)]
        case c.CancelRouting():
            return _end_next_turn(chat, "ending_cancelled")
        case Interrupt():
            return (
                [e.RoutingFailed(turn=chat.waiting[0], error="The worker stopped.")] if chat.routing else []
            )
        case GiveUp():
            unjudged = [e.Judged(turn=turn, scores=None) for turn in chat.judged]
            return [*unjudged, e.ExpansionWeighed(), *_end_next_turn(chat, "ending_gave_up")]
        case _:
            return cards.decide(chat, command)


def settle(chat: Conversation) -> Events:
    """While a guided plan is under way, it gets every message, and nothing is routed."""
    if chat.guides and _up_next(chat):
        return [e.TurnHandedOver(turn=chat.waiting[0], plan=chat.guides[-1], has_message=True)]
    return []


def begin(chat: Conversation) -> Events:
    return [e.RoutingStarted(turn=chat.waiting[0])] if _up_next(chat) and not chat.routing else []


def outstanding(chat: Conversation) -> list[c.ConversationWork]:
    # The judge waits for the turn's reply, so that it cannot delay it even on a model with one slot.
    work: list[c.ConversationWork] = [
        c.JudgeTurn(turn) for turn in chat.judged if turn not in chat.plans.values()
    ]
    if chat.routing:
        work.append(c.RouteTurn(chat.waiting[0], chat.routing_attempts))
    if chat.expandable:
        work.append(c.WeighExpansion(chat.cards["form"].card["id"]))
    return work


def _start_plan(chat: Conversation, command: c.StartPlan) -> Events:
    events: Events = []
    turn, guided, nested = 0 if command.silent else chat.turns + 1, command.route == "guided", False
    if command.answers:
        turn, routing = command.answers
        events.append(e.Routed(turn=turn, **vars(routing)))
    if command.accepts:
        nested = cards.find_card(chat, command.accepts).card["plan"] is not None
        events.append(e.CardAnswered(card=command.accepts, declined=False, at=command.at))
    if guided and chat.guides and not nested:
        raise WrongStage("A guided plan is already under way in this conversation. Cancel it first.")
    if guided and chat.routing and not command.answers:
        events.append(
            e.RoutingFailed(turn=chat.waiting[0], error="A guided plan has started, and will take it.")
        )
    if len(chat.plans) >= MAX_PLANS and not command.answers:
        raise TooFast(f"{MAX_PLANS} plans are running in this conversation. Wait for one to end.")
    announced = e.PlanAnnounced(
        turn=turn, plan=command.plan, guided=guided, judged=command.judged, reviewed=command.reviewed
    )
    return [*events, *(cards.close_all(chat) if guided else ()), announced]


def _end_guide(chat: Conversation, command: c.EndGuide) -> Events:
    position = chat.guides.index(command.plan)
    innermost = position == len(chat.guides) - 1
    events: Events = [*(cards.close_all(chat) if innermost else ()), e.GuideEnded(plan=command.plan)]
    turn = command.turn or chat.turns + 1
    if position:
        return [*events, e.TurnHandedOver(turn=turn, plan=chat.guides[position - 1], has_message=False)]
    # A parent that ends takes its sub-plan with it, and that one's reply will do for both.
    return [*events, _reply(chat, turn, command.reply)] if innermost else events


def _up_next(chat: Conversation) -> bool:
    """Whether a message is waiting, with no earlier turn still open and no guided plan speaking."""
    return bool(chat.waiting) and all(
        turn > chat.waiting[0] and plan not in chat.guides for plan, turn in chat.plans.items()
    )


def _end_next_turn(chat: Conversation, key: str) -> Events:
    return [_reply(chat, chat.waiting[0], say(chat.locale, key))] if _up_next(chat) else []


def _reply(chat: Conversation, turn: int, text: str) -> e.Replied:
    return e.Replied(seq=chat.messages + 1, turn=turn, text=text)
