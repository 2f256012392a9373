"""The kinds of stream."""

from typing import Any

from execution.conversations.machine import CONVERSATION
from execution.conversations.state import Conversation
from execution.core.machine import Head, Machine
from execution.plans.machine import PLAN
from execution.plans.state import Plan

MACHINES: dict[str, Machine[Any]] = {machine.kind: machine for machine in (CONVERSATION, PLAN)}


def conversation_of(head: Head[Any]) -> str:
    return head.state.brief.conversation if isinstance(head.state, Plan) else head.id


def user_of(head: Head[Any]) -> str:
    return (head.state.user or "") if isinstance(head.state, Conversation) else ""


def is_over(head: Head[Any]) -> bool:
    return isinstance(head.state, Plan) and head.state.ended
