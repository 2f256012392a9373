"""The part of a plan's state that only a reviewed plan has."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from execution.reviews.events import DocumentWritten, Mandate
from planning.graph.steps import Step


@dataclass(frozen=True, slots=True)
class Review:
    revision: int = 0
    document: DocumentWritten = field(default_factory=DocumentWritten)
    #: The steps of the revision before this one.
    previous: tuple[Step, ...] = ()
    notes: Mapping[str, str] = field(default_factory=dict)
    #: What reviewers have asked to be changed, oldest first. Each revision must keep to all of it.
    wishes: tuple[str, ...] = ()
    revision_failed: bool = False
    mandate: Mandate | None = None
    runs_cells: bool = False
    #: Whether the project has this plan's job.
    at_work: bool = False
    stalled: bool = False
    reporting: bool = False
    #: Whether the turn that started the plan has had its reply.
    replied: bool = False
