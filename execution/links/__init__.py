"""What one stream's change asks of other streams, in the same commit.

So a plan is announced as it is created, its end and its reply are never seen apart, a card is open exactly
while its step is, and a plan's nodes never disagree with its cells.
"""

from typing import Any

from execution.conversations.machine import CONVERSATION
from execution.core.orders import Change, Order
from execution.links import chats, notebooks
from execution.plans.state import Plan
from execution.projects.state import Project


def follow_ups(order: Order[Any], change: Change[Any]) -> list[Order[Any]]:
    state = change.head.state
    if not change.events:
        return []
    if isinstance(state, Project):
        return list(notebooks.from_project(change))
    if not isinstance(state, Plan):
        return list(chats.from_conversation(order, change))
    if state.kind == "notebook":
        return list(notebooks.from_plan(change))
    commands = list(chats.from_plan(change))
    return [Order(CONVERSATION, state.brief.conversation, commands)] if commands else []
