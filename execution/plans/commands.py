"""What can be asked of a plan, and the work that it asks of its driver."""

from dataclasses import dataclass
from typing import Any

from execution.core.vocabulary import Command, GiveUp, Interrupt, Ring, Timed, Work
from execution.plans.events import Brief, FailureCause, Planner, ToolRequested
from planning.graph.steps import Graph
from tenants.problems import Fault


@dataclass(frozen=True)
class OpenPlan(Command):
    brief: Brief
    #: A validated graph, or None if one is to be drafted.
    graph: Graph | None
    has_message: bool = False


@dataclass(frozen=True)
class AcceptDraft(Command):
    graph: Graph


@dataclass(frozen=True)
class RejectDraft(Command):
    faults: tuple[Fault, ...]
    text: str
    worth_retrying: bool
    has_fallback: bool


@dataclass(frozen=True)
class FinishStep(Timed):
    step: str
    output: str
    cut_off: bool = False


@dataclass(frozen=True)
class FailStep(Command):
    step: str
    cause: FailureCause
    error: str
    worth_retrying: bool = True
    retry_after: float = 0


@dataclass(frozen=True)
class AnswerCondition(Command):
    step: str
    yes: bool


@dataclass(frozen=True)
class AskApproval(Timed):
    step: str
    payload: dict[str, Any]


@dataclass(frozen=True)
class AnswerApproval(Timed):
    number: int
    granted: bool


@dataclass(frozen=True)
class RequestTool(Command):
    call: ToolRequested


@dataclass(frozen=True)
class FinishTool(Command):
    step: str
    text: str


@dataclass(frozen=True)
class RetryStep(Command):
    step: str


@dataclass(frozen=True)
class EndComposition(Command):
    text: str | None
    error: str | None = None


@dataclass(frozen=True)
class Cancel(Command):
    farewell: str | None = None


@dataclass(frozen=True)
class StopTurn(Command):
    pass


@dataclass(frozen=True)
class KeepText(Command):
    text: str


StepResult = FinishStep | FailStep | AnswerCondition | AskApproval | RequestTool | FinishTool | RetryStep
Result = StepResult | AcceptDraft | RejectDraft | EndComposition | KeepText
PlanCommand = Result | AnswerApproval | Ring | Cancel | StopTurn | Interrupt | GiveUp


@dataclass(frozen=True)
class Draft(Work):
    planner: Planner
    attempt: int


@dataclass(frozen=True)
class RunStep(Work):
    step: str
    attempt: int
    tool_rounds: int = 0


@dataclass(frozen=True)
class CallTool(Work):
    step: str
    tool_rounds: int


@dataclass(frozen=True)
class PrepareApproval(Work):
    step: str


@dataclass(frozen=True)
class AskCondition(Work):
    step: str
    attempt: int


@dataclass(frozen=True)
class BackOff(Work):
    step: str
    attempt: int
    seconds: float


@dataclass(frozen=True)
class Compose(Work):
    pass


@dataclass(frozen=True)
class StopWriting(Work):
    pass


PlanWork = Draft | RunStep | CallTool | PrepareApproval | AskCondition | BackOff | Compose | StopWriting
