"""What a client is shown of a plan."""

from typing import Literal

from typing_extensions import TypedDict

Stage = Literal["drafting", "running", "complete", "cancelled", "failed"]
ENDED: tuple[Stage, ...] = ("complete", "cancelled", "failed")
Status = Literal["pending", "running", "done", "failed", "skipped"]


class Progress(TypedDict):
    done: int
    failed: int
    skipped: int
    total: int


class StepView(TypedDict):
    id: str
    title: str
    member: str
    needs: list[str]
    status: Status
    note: str | None
    checklist: list[dict[str, object]]


class PlanView(TypedDict):
    id: str
    version: int
    turn: int
    title: str
    parent: str | None
    revision: int
    stage: Stage
    badge: str
    stalled: bool
    notice: str | None
    banner: str
    progress: Progress
    steps: list[StepView]
    actions: list[Literal["cancel"]]
