"""What can be asked of a project, and the work that it asks of its driver."""

from dataclasses import dataclass
from typing import Any, Literal

from execution.core.vocabulary import Command, GiveUp, Interrupt, Work
from execution.projects.events import Commission, NewCell, TaskKind


@dataclass(frozen=True)
class CreateProject(Command):
    name: str


@dataclass(frozen=True)
class ListPlan(Command):
    plan: str


@dataclass(frozen=True)
class AddCell(Command):
    cell: NewCell
    after: str | None


@dataclass(frozen=True)
class EditCell(Command):
    cell: str
    source: str
    edits: int | None


@dataclass(frozen=True)
class RemoveCell(Command):
    cell: str


@dataclass(frozen=True)
class ImportNotebook(Command):
    metadata: dict[str, Any]
    cells: tuple[NewCell, ...]


@dataclass(frozen=True)
class RunCells(Command):
    scope: Literal["one", "all", "from"]
    cell: str | None
    by: str


@dataclass(frozen=True)
class TakeCommission(Command):
    commission: Commission
    by: str


@dataclass(frozen=True)
class DropCommission(Command):
    plan: str


@dataclass(frozen=True)
class StopKernel(Command):
    """Interrupts the job under way. A restart also empties the kernel."""

    restart: bool


@dataclass(frozen=True)
class Fetched(Command):
    error: str | None


@dataclass(frozen=True)
class Written(Command):
    """A cell's first code or its repair, or else why the model gave none."""

    source: str | None
    error: str = ""


@dataclass(frozen=True, kw_only=True)
class Ran(Command):
    count: int | None = None
    text: str = ""
    error: str | None = None
    #: A limit or a missing sandbox is not the code's fault, and no repair would help.
    repairable: bool = False
    no_sandbox: bool = False
    kernel_lost: bool = False


@dataclass(frozen=True)
class CloseKernel(Command):
    pass


ProjectCommand = (
    ListPlan
    | AddCell
    | EditCell
    | RemoveCell
    | ImportNotebook
    | RunCells
    | TakeCommission
    | DropCommission
    | StopKernel
    | Fetched
    | Written
    | Ran
    | CloseKernel
    | Interrupt
    | GiveUp
)


@dataclass(frozen=True)
class Task(Work):
    kind: TaskKind
    target: str
    number: int


@dataclass(frozen=True)
class KeepKernel(Work):
    """The kernel lives in its driver's process, so the lease is kept for as long as the kernel is."""

    idle = True
    since: int
