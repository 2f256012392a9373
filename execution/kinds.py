"""The kinds of stream, and the changes to one that must be committed with a change to another."""

from typing import Any

from execution.conversations.commands import EndTurn, StartPlan
from execution.conversations.machine import CONVERSATION
from execution.conversations.state import Conversation
from execution.core.machine import Head, Machine
from execution.core.orders import Change, Order
from execution.plans.commands import OpenPlan
from execution.plans.events import Brief
from execution.plans.machine import PLAN
from execution.plans.state import Plan
from execution.plans.view import reply

MACHINES: dict[str, Machine[Any]] = {machine.kind: machine for machine in (CONVERSATION, PLAN)}


def conversation_of(head: Head[Any]) -> str:
    return head.state.brief.conversation if isinstance(head.state, Plan) else head.id


def user_of(head: Head[Any]) -> str:
    return (head.state.user or "") if isinstance(head.state, Conversation) else ""


def follow_up(order: Order[Any], change: Change[Any]) -> Order[Any] | None:
    """A plan is announced in the commit that creates it, and its end and its reply are one commit."""
    before, after = change.before.state, change.head.state
    if isinstance(after, Plan):
        if after.ended and not (before and before.ended):
            return Order(CONVERSATION, after.brief.conversation, [EndTurn(after.brief.turn, reply(after))])
        return None
    for command in order.commands:
        if isinstance(command, StartPlan) and command.plan in after.plans:
            brief = _brief(command, before, conversation=order.stream, turn=after.plans[command.plan])
            return Order(
                PLAN, command.plan, [OpenPlan(brief, command.graph, actor=command.actor)], opens=True
            )
    return None


def _brief(command: StartPlan, chat: Conversation, *, conversation: str, turn: int) -> Brief:
    spent = chat.routing_attempts if command.answers else 0
    return Brief(
        conversation=conversation,
        turn=turn,
        route=command.answers[1].route if command.answers else "plan",
        request=command.request,
        locale=chat.locale,
        facts=chat.facts,
        agent=command.agent,
        runs=max(command.agent.settings.max_runs - spent, 0),
    )
