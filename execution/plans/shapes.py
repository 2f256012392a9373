"""What a client is shown of a plan."""

from typing import Literal, NotRequired

from typing_extensions import TypedDict

from planning.checklists.items import Value

Source = Literal["message", "form", "file", "member", "context"]
Stage = Literal["drafting", "review", "building", "built", "running", "complete", "cancelled", "failed"]
Verdict = Literal["execute", "build_only", "revise", "discard"]
Action = Verdict | Literal["resume", "cancel"]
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


class Reference(TypedDict):
    id: str
    source: Literal["project", "huggingface", "arxiv"]
    title: str
    url: str | None
    description: str


class Node(TypedDict):
    description: str
    sketch: str
    #: A reviewer's note that no revision has applied yet.
    note: str | None
    change: Literal["added", "changed"] | None


class Document(TypedDict):
    """What a notebook plan shows besides its steps."""

    conversation: str
    summary: str
    datasets: list[Reference]
    papers: list[Reference]
    #: By step id.
    nodes: dict[str, Node]
    #: The titles of the steps that this revision dropped.
    removed: list[str]
    #: Who started the build or run that is under way.
    holder: str | None


class PlanView(TypedDict):
    id: str
    version: int
    kind: Literal["team", "guided", "notebook"]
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
    actions: list[Action]
    document: NotRequired[Document]
