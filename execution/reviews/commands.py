"""What can be asked of a plan that is reviewed."""

from dataclasses import dataclass

from execution.core.vocabulary import Command
from execution.plans.shapes import Verdict
from execution.reviews.events import DocumentWritten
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


ReviewCommand = AcceptDocument | SetNote | GiveVerdict | ResumeBuild
