"""What can be asked of a notebook plan."""

from dataclasses import dataclass

from execution.core.vocabulary import Command
from execution.notebooks.events import DocumentWritten
from execution.plans.shapes import Verdict
from execution.projects.events import CellSettled, JobOutcome
from planning.graph.steps import Graph


@dataclass(frozen=True)
class AcceptDocument(Command):
    graph: Graph
    document: DocumentWritten


@dataclass(frozen=True)
class SetNote(Command):
    step: str
    text: str
    revision: int


@dataclass(frozen=True, kw_only=True)
class GiveVerdict(Command):
    verdict: Verdict
    revision: int
    text: str = ""
    by: str
    conversation: str | None = None


@dataclass(frozen=True, kw_only=True)
class ResumeBuild(Command):
    by: str
    conversation: str | None = None


@dataclass(frozen=True)
class FollowStart(Command):
    step: str


@dataclass(frozen=True)
class FollowResult(Command):
    step: str
    result: CellSettled


@dataclass(frozen=True)
class FollowBuild(Command):
    pass


@dataclass(frozen=True)
class FollowEnd(Command):
    outcome: JobOutcome


Following = FollowStart | FollowResult | FollowBuild | FollowEnd
NotebookCommand = AcceptDocument | SetNote | GiveVerdict | ResumeBuild | Following
