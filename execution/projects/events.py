"""Everything that can happen in a project."""

from typing import Any, Literal

from pydantic import BaseModel

from execution.core.vocabulary import Event
from execution.projects.shapes import CellType
from planning.agents.spec import AgentSpec
from planning.graph.steps import CellStep

TaskKind = Literal["fetch", "write", "run", "repair"]
JobOutcome = Literal["done", "interrupted", "stalled", "cancelled"]
CellOutcome = Literal["done", "error", "model_down", "no_sandbox", "needs", "stopped", "budget"]


class NewCell(BaseModel, frozen=True):
    id: str
    type: CellType = "code"
    source: str
    author: Literal["agent", "person"] = "person"
    plan: str | None = None
    step: str | None = None
    run: str | None = None
    count: int | None = None


class Commission(BaseModel, frozen=True):
    """An approved plan, as its project needs it in order to build and run it."""

    plan: str
    conversation: str
    agent: AgentSpec
    request: str
    #: In the order of their cells.
    steps: tuple[CellStep, ...]
    datasets: tuple[str, ...]
    runs_cells: bool
    #: With no review, the planner's sketches are the cells.
    as_sketched: bool
    runs: int
    #: From an earlier attempt that stalled.
    done: tuple[str, ...] = ()
    lost: tuple[str, ...] = ()


class ProjectCreated(Event, frozen=True):
    type = "project_created"
    name: str


class PlanListed(Event, frozen=True):
    type = "plan_listed"
    plan: str


class CellAdded(Event, frozen=True):
    type = "cell_added"
    cell: NewCell
    after: str | None = None
    before: str | None = None


class CellEdited(Event, frozen=True):
    type = "cell_edited"
    cell: str
    source: str
    #: Set for the agent's repair, and None for a person's edit.
    diff: str | None = None


class CellRemoved(Event, frozen=True):
    type = "cell_removed"
    cell: str


class NotebookImported(Event, frozen=True):
    type = "notebook_imported"
    metadata: dict[str, Any]
    cells: tuple[NewCell, ...]


class JobQueued(Event, frozen=True):
    """A plan's commission, or else cells that a person runs by hand."""

    type = "job_queued"
    by: str
    commission: Commission | None = None
    cells: tuple[str, ...] = ()


class TaskStarted(Event, frozen=True):
    type = "task_started"
    kind: TaskKind
    #: A cell or, for a fetch, a data set.
    target: str


class DataFetched(Event, frozen=True):
    type = "data_fetched"
    error: str | None


class BuildEnded(Event, frozen=True):
    type = "build_ended"
    plan: str


class CellRan(Event, frozen=True):
    type = "cell_ran"
    cell: str
    count: int | None
    error: str | None
    #: The cells whose results the kernel no longer has, or no longer has whole.
    forgotten: tuple[str, ...]


class CellSettled(Event, frozen=True):
    """The job has no more to do with this cell. `text` is its output, or its error."""

    type = "cell_settled"
    cell: str
    outcome: CellOutcome
    text: str = ""


class JobEnded(Event, frozen=True):
    type = "job_ended"
    position: int = 0
    plan: str | None
    outcome: JobOutcome


class KernelClosed(Event, frozen=True):
    type = "kernel_closed"


ProjectEvent = (
    ProjectCreated
    | PlanListed
    | CellAdded
    | CellEdited
    | CellRemoved
    | NotebookImported
    | JobQueued
    | TaskStarted
    | DataFetched
    | BuildEnded
    | CellRan
    | CellSettled
    | JobEnded
    | KernelClosed
)
