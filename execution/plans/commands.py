"""What can be asked of a plan, and the work that it asks of its driver."""

from dataclasses import dataclass

from execution.core.vocabulary import Command, GiveUp, Interrupt, Timed, Work
from execution.plans.events import Brief, FailureCause, Planner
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
class RetryStep(Command):
    step: str


@dataclass(frozen=True)
class EndComposition(Command):
    text: str | None
    error: str | None = None


@dataclass(frozen=True)
class Cancel(Command):
    pass


@dataclass(frozen=True)
class StopTurn(Command):
    pass


@dataclass(frozen=True)
class KeepText(Command):
    text: str


Result = (
    AcceptDraft
    | RejectDraft
    | FinishStep
    | FailStep
    | AnswerCondition
    | RetryStep
    | EndComposition
    | KeepText
)
PlanCommand = Result | Cancel | StopTurn | Interrupt | GiveUp


@dataclass(frozen=True)
class Draft(Work):
    planner: Planner
    attempt: int


@dataclass(frozen=True)
class RunStep(Work):
    step: str
    attempt: int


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


PlanWork = Draft | RunStep | AskCondition | BackOff | Compose | StopWriting
