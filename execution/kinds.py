"""The kinds of stream, and where each stream belongs."""

from typing import Any

from execution.conversations.machine import CONVERSATION
from execution.conversations.state import Conversation
from execution.core.machine import Head, Machine
from execution.plans.machine import PLAN
from execution.plans.state import Plan
from execution.projects.machine import PROJECT

MACHINES: dict[str, Machine[Any]] = {machine.kind: machine for machine in (CONVERSATION, PLAN, PROJECT)}


def conversation_of(head: Head[Any]) -> str:
    return head.state.brief.conversation if isinstance(head.state, Plan) else head.id


def project_of(head: Head[Any]) -> str | None:
    if isinstance(head.state, Plan):
        return head.state.brief.project
    return head.state.project if isinstance(head.state, Conversation) else head.id


def home_of(head: Head[Any]) -> str:
    """The stream whose readers hear of this one."""
    if isinstance(head.state, Plan):
        return head.state.brief.project or head.state.brief.conversation
    return head.id


def user_of(head: Head[Any]) -> str:
    return (head.state.user or "") if isinstance(head.state, Conversation) else ""


def is_over(head: Head[Any]) -> bool:
    return isinstance(head.state, Plan) and head.state.ended
