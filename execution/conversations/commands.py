"""What can be asked of a conversation, and the work that it asks of its driver."""

from dataclasses import dataclass
from typing import Any

from execution.core.vocabulary import Command, GiveUp, Interrupt, Work
from planning.agents.spec import AgentSpec
from planning.decisions.route import Routing
from planning.graph.steps import Graph


@dataclass(frozen=True)
class StartConversation(Command):
    agent: str
    user: str | None
    locale: str | None
    facts: dict[str, Any]


@dataclass(frozen=True)
class PostMessage(Command):
    text: str
    client_id: str | None = None


@dataclass(frozen=True, kw_only=True)
class StartPlan(Command):
    plan: str
    agent: AgentSpec
    request: str
    graph: Graph | None
    #: The waiting turn that this answers, and its routing. A submitted plan is a turn of its own.
    answers: tuple[int, Routing] | None = None


@dataclass(frozen=True)
class FailRouting(Command):
    turn: int
    error: str
    reply: str
    worth_retrying: bool


@dataclass(frozen=True)
class EndTurn(Command):
    turn: int
    reply: str


@dataclass(frozen=True)
class CancelRouting(Command):
    pass


ConversationCommand = PostMessage | StartPlan | FailRouting | EndTurn | CancelRouting | Interrupt | GiveUp


@dataclass(frozen=True)
class RouteTurn(Work):
    turn: int
    attempt: int
