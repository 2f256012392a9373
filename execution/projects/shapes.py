"""What a client is shown of a project."""

from typing import Literal

from typing_extensions import TypedDict

CellType = Literal["code", "markdown", "raw"]
CellStatus = Literal["idle", "queued", "running", "repairing", "done", "failed", "skipped"]


class CellView(TypedDict):
    id: str
    type: CellType
    source: str
    #: Counts changes of the source, so that two editors cannot overwrite each other unawares.
    edits: int
    author: Literal["agent", "person"]
    plan: str | None
    step: str | None
    status: CellStatus
    note: str | None
    #: Names the outputs of its latest run.
    run: str | None
    count: int | None
    #: A unified diff of the agent's repairs.
    diff: str | None


class Activity(TypedDict):
    by: str
    plan: str | None
    doing: Literal["building", "running"]


class NotebookView(TypedDict):
    id: str
    version: int
    name: str
    kernel: Literal["off", "idle", "busy"]
    activity: Activity | None
    cells: list[CellView]
    #: Rises whenever a cell may have changed the project's files.
    runs: int
    open_plans: list[str]
