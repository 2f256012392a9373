"""Everything that can happen to a guided plan and to no other."""

from typing import Literal

from execution.core.vocabulary import Event
from execution.walks.ticks import Collected, Tick

Call = Literal["hear", "check", "speak"]
Means = Literal["message", "form"]
#: What follows a remark in the reply: the model's words, the engine's own request, or nothing.
Sequel = Literal["speak", "ask", "nothing"]


class WalkEvent(Event, frozen=True):
    pass


class TurnOpened(WalkEvent, frozen=True):
    type = "turn_opened"
    turn: int
    has_message: bool
    runs: int


class CallStarted(WalkEvent, frozen=True):
    type = "call_started"
    call: Call


class MessageHeard(WalkEvent, frozen=True):
    type = "message_heard"
    asks: bool


class StepEntered(WalkEvent, frozen=True):
    type = "step_entered"
    step: str
    #: It waits for the user's word even when nothing is missing.
    held: bool


class ItemTicked(WalkEvent, frozen=True):
    type = "item_ticked"
    step: str
    item: str
    tick: Tick


class ItemSkipped(WalkEvent, frozen=True):
    type = "item_skipped"
    step: str
    item: str


class TickChallenged(WalkEvent, frozen=True):
    type = "tick_challenged"
    step: str
    item: str
    tick: Tick


class ChallengeClosed(WalkEvent, frozen=True):
    type = "challenge_closed"


class StepConfirmed(WalkEvent, frozen=True):
    """The user has spoken to the current step, or sent its form."""

    type = "step_confirmed"
    means: Means


class CriterionChecked(WalkEvent, frozen=True):
    type = "criterion_checked"
    step: str
    outcome: Literal["met", "unmet", "unchecked", "overridden"]


class StepsReopened(WalkEvent, frozen=True):
    """The first of these was corrected or gone back to, and the rest depend on it. Their ticks stay."""

    type = "steps_reopened"
    steps: tuple[str, ...]


class Remarked(WalkEvent, frozen=True):
    type = "remarked"
    text: str
    sequel: Sequel = "speak"


class TurnClosed(WalkEvent, frozen=True):
    type = "turn_closed"
    turn: int
    text: str


class SubplanStarted(WalkEvent, frozen=True):
    type = "subplan_started"
    step: str
    plan: str


class SubplanEnded(WalkEvent, frozen=True):
    type = "subplan_ended"
    collected: tuple[Collected, ...]


AnyWalkEvent = (
    TurnOpened
    | CallStarted
    | MessageHeard
    | StepEntered
    | ItemTicked
    | ItemSkipped
    | TickChallenged
    | ChallengeClosed
    | StepConfirmed
    | CriterionChecked
    | StepsReopened
    | Remarked
    | TurnClosed
    | SubplanStarted
    | SubplanEnded
)
