"""What a client is shown of a plan."""

from typing import Literal

from typing_extensions import TypedDict

from planning.checklists.items import Value

Source = Literal["message", "form", "file", "member", "context"]
Stage = Literal["drafting", "running", "complete", "cancelled", "failed"]
ENDED: tuple[Stage, ...] = ("complete", "cancelled", "failed")
Status = Literal["pending", "running", "waiting", "done", "failed", "skipped"]


class Progress(TypedDict):
    done: int
    failed: int
    skipped: int
    total: int


class ItemView(TypedDict):
    id: str
    label: str
    done: bool
    skipped: bool
    value: Value | None
    #: The value as the conversation's locale writes it.
    shown: str | None
    evidence: str | None
    source: Source | None


class StepView(TypedDict):
    id: str
    title: str
    member: str | None
    needs: list[str]
    status: Status
    note: str | None
    checklist: list[ItemView]


class PlanView(TypedDict):
    id: str
    version: int
    kind: Literal["team", "guided"]
    #: The turn that started it, or 0 if it started with the conversation.
    turn: int
    #: The turn that it has yet to reply to.
    replying: int | None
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
