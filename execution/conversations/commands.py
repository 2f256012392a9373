"""What can be asked of a conversation, and the work that it asks of its driver."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from execution.conversations.events import Reviewing
from execution.conversations.shapes import Card
from execution.core.vocabulary import Command, GiveUp, Interrupt, Timed, Work
from execution.plans.events import Route
from execution.walks.commands import Control
from execution.walks.ticks import Collected, Tick
from planning.agents.spec import AgentSpec
from planning.decisions.judge import Scores
from planning.decisions.route import Routing
from planning.graph.steps import Graph


@dataclass(frozen=True)
class StartConversation(Command):
    agent: str
    user: str | None
    locale: str | None
    facts: dict[str, Any]
    project: str | None = None


@dataclass(frozen=True)
class PostMessage(Timed):
    text: str
    client_id: str | None = None
    plan: bool = False
    reviewing: Reviewing | None = None
    unattended: bool = False


@dataclass(frozen=True, kw_only=True)
class StartPlan(Timed):
    """Unless it `answers` a turn or is `silent`, the plan is a turn of its own."""

    plan: str
    agent: AgentSpec
    route: Route
    request: str
    graph: Graph | None
    storyline: str | None = None
    #: The waiting turn that this answers, and its routing.
    answers: tuple[int, Routing] | None = None
    #: The offer card that the user said yes to.
    accepts: str | None = None
    silent: bool = False
    judged: bool = False
    unattended: bool = False

    @property
    def reviewed(self) -> bool:
        """A plan that staff submit is theirs already, and needs no review."""
        return self.route == "plan" and self.graph is None and self.agent.settings.review_plans


@dataclass(frozen=True)
class FailRouting(Command):
    turn: int
    error: str
    reply: str
    worth_retrying: bool


@dataclass(frozen=True)
class ReplyAtOnce(Command):
    turn: int
    routing: Routing
    reply: str


@dataclass(frozen=True)
class EndTurn(Command):
    #: None for a report that nobody has just asked for, which is a turn of its own.
    turn: int | None
    reply: str


@dataclass(frozen=True)
class CancelRouting(Command):
    pass


@dataclass(frozen=True)
class ShowForm(Command):
    plan: str
    #: The form of the plan's current step, with its id left blank, or None if it has no such step now.
    card: Card | None
    subject: str | None = None


@dataclass(frozen=True, kw_only=True)
class EndGuide(Command):
    plan: str
    #: The turn that it had yet to reply to, and the runs left in it.
    turn: int | None
    runs: int | None
    reply: str
    collected: tuple[Collected, ...]


@dataclass(frozen=True)
class EndReviewedPlan(Command):
    plan: str


@dataclass(frozen=True)
class SubmitForm(Timed):
    card: str
    ticks: Mapping[str, Tick]
    control: Control | None = None


@dataclass(frozen=True)
class DeclineOffer(Timed):
    card: str


@dataclass(frozen=True)
class ShowApproval(Command):
    plan: str
    number: int
    #: With its id left blank, or None once the request is no longer open.
    card: Card | None


@dataclass(frozen=True)
class WithdrawOffer(Command):
    card: str


@dataclass(frozen=True)
class RecordJudgement(Command):
    turn: int
    scores: Scores | None
    subject: str = ""


@dataclass(frozen=True)
class RecordExpansion(Command):
    allowed: bool


CardCommand = (
    ShowForm | ShowApproval | SubmitForm | DeclineOffer | WithdrawOffer | RecordJudgement | RecordExpansion
)
ConversationCommand = (
    PostMessage
    | StartPlan
    | FailRouting
    | ReplyAtOnce
    | EndTurn
    | CancelRouting
    | EndGuide
    | EndReviewedPlan
    | Interrupt
    | GiveUp
    | CardCommand
)


@dataclass(frozen=True)
class RouteTurn(Work):
    turn: int
    attempt: int


@dataclass(frozen=True)
class JudgeTurn(Work):
    turn: int


@dataclass(frozen=True)
class WeighExpansion(Work):
    card: str


ConversationWork = RouteTurn | JudgeTurn | WeighExpansion
