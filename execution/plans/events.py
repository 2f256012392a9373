"""Everything that can happen to a plan."""

from datetime import date, datetime
from typing import Any, Literal

from pydantic import BaseModel

from execution.core.vocabulary import Event
from execution.plans.shapes import Stage
from planning.agents.members import Audience
from planning.agents.spec import AgentSpec
from planning.graph.steps import Graph
from tenants.problems import Fault

#: The first four answer directly, and `cells` is a notebook agent's direct work. The rest are shown as plans.
Route = Literal["small_talk", "single", "answer", "discuss", "cells", "plan", "guided", "notebook"]
Kind = Literal["team", "guided", "notebook"]
Planner = Literal["planning", "planning_fallback"]
FailureCause = Literal["error", "model_down", "too_long", "no_sandbox", "unattended", "outcome_unknown"]
SkipCause = Literal["needs", "condition", "budget", "stopped", "denied", "expired", "unattended"]
ApprovalOutcome = Literal["granted", "denied", "expired"]
Ending = Literal[
    "cancelled",
    "gave_up",
    "interrupted",
    "unattended",
    "oversize",
    "too_deep",
    "no_draft",
    "model_down",
    "too_long",
    "budget",
]


class Brief(BaseModel, frozen=True):
    """What a plan starts with. It holds the agent's configuration, but never an endpoint."""

    conversation: str
    #: 0 for a storyline that starts with its conversation.
    turn: int
    route: Route
    request: str
    locale: str | None
    facts: dict[str, Any]
    agent: AgentSpec
    runs: int
    opened_on: date
    parent: str | None = None
    #: As `slug@version`.
    storyline: str | None = None
    project: str | None = None
    user: str = ""
    unattended: bool = False
    #: A team's plan that waits for a verdict before it runs.
    reviewed: bool = False

    @property
    def kind(self) -> Kind:
        return (
            "guided"
            if self.route == "guided"
            else "notebook"
            if self.route in ("cells", "notebook")
            else "team"
        )


class PlanOpened(Event, Brief, frozen=True):
    type = "plan_opened"


class StageChanged(Event, frozen=True):
    type = "stage_changed"
    stage: Stage
    reason: Ending | None = None


class DraftStarted(Event, frozen=True):
    type = "draft_started"
    planner: Planner


class DraftRejected(Event, frozen=True):
    type = "draft_rejected"
    faults: tuple[Fault, ...]
    text: str
    next: Planner | None


class PlanValidated(Event, frozen=True):
    type = "plan_validated"
    graph: Graph


class Replanning(Event, frozen=True):
    """The next draft is for the remainder, and the steps that are done stay done."""

    type = "replanning"


class ReplanAbandoned(Event, frozen=True):
    type = "replan_abandoned"


class ApprovalNeeded(Event, frozen=True):
    type = "approval_needed"
    step: str


class ApprovalRequested(Event, frozen=True):
    type = "approval_requested"
    step: str
    number: int
    audience: Audience
    payload: dict[str, Any]
    deadline: datetime | None


class ApprovalAnswered(Event, frozen=True):
    type = "approval_answered"
    step: str
    number: int
    outcome: ApprovalOutcome


class ToolRequested(Event, frozen=True):
    type = "tool_requested"
    step: str
    url: str
    tool: str
    arguments: dict[str, Any]
    repeatable: bool
    approver: Audience | None


class ToolStarted(Event, frozen=True):
    type = "tool_started"
    step: str


class ToolReturned(Event, frozen=True):
    type = "tool_returned"
    step: str
    text: str


class PassEnded(Event, frozen=True):
    """A repeating step has an output, and its `until` is to be asked of it."""

    type = "pass_ended"
    step: str
    output: str


class ConditionAsked(Event, frozen=True):
    type = "condition_asked"
    step: str


class ConditionAnswered(Event, frozen=True):
    type = "condition_answered"
    step: str
    yes: bool


class StepStarted(Event, frozen=True):
    type = "step_started"
    step: str


class StepSucceeded(Event, frozen=True):
    type = "step_succeeded"
    step: str
    output: str
    cut_off: bool = False
    #: Why a repeating step ended before its condition held.
    cause: SkipCause | None = None


class StepFailed(Event, frozen=True):
    type = "step_failed"
    step: str
    cause: FailureCause
    error: str
    retry_in: float | None = None


class StepRequeued(Event, frozen=True):
    type = "step_requeued"
    step: str


class StepSkipped(Event, frozen=True):
    type = "step_skipped"
    step: str
    cause: SkipCause


class CompositionStarted(Event, frozen=True):
    type = "composition_started"


class CompositionEnded(Event, frozen=True):
    type = "composition_ended"
    text: str | None
    error: str | None = None


class CallInterrupted(Event, frozen=True):
    """The model call under way, other than a step's, will give no result."""

    type = "call_interrupted"


class CancelRequested(Event, frozen=True):
    type = "cancel_requested"
    #: A guided plan outlives its turns, and one of those can be stopped alone.
    scope: Literal["plan", "turn"]
    #: For a sub-plan that ends with its parent: what to say in place of its own farewell.
    farewell: str | None = None


class TextKept(Event, frozen=True):
    """The part of the reply that had been streamed when it was stopped."""

    type = "text_kept"
    text: str


PlanEvent = (
    StepStarted
    | StepSucceeded
    | StepFailed
    | StepRequeued
    | StepSkipped
    | ConditionAsked
    | ConditionAnswered
    | PassEnded
    | ApprovalNeeded
    | ApprovalRequested
    | ApprovalAnswered
    | ToolRequested
    | ToolStarted
    | ToolReturned
    | Replanning
    | ReplanAbandoned
    | PlanOpened
    | StageChanged
    | DraftStarted
    | DraftRejected
    | PlanValidated
    | CompositionStarted
    | CompositionEnded
    | CallInterrupted
    | CancelRequested
    | TextKept
)
