"""The conversation's rules, gathered into one state machine."""

from execution.conversations import rules, state, view
from execution.conversations.events import ConversationEvent
from execution.core.machine import Machine

CONVERSATION = Machine(
    kind="conversation",
    events=ConversationEvent,
    open=rules.start,
    create=state.create,
    evolve=state.evolve,
    decide=rules.decide,
    settle=rules.settle,
    begin=rules.begin,
    outstanding=rules.outstanding,
    view=view.view,
    stored_as=state.Conversation,
)
