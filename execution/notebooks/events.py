"""Everything that can happen to a notebook plan and to no other."""

from execution.core.vocabulary import Event
from execution.plans.shapes import Verdict
from planning.research.findings import Finding


class NotebookEvent(Event, frozen=True):
    pass


class DocumentWritten(NotebookEvent, frozen=True):
    """Begins a revision. Its steps follow in `plan_validated`."""

    type = "document_written"
    summary: str = ""
    datasets: tuple[Finding, ...] = ()
    papers: tuple[Finding, ...] = ()


class NoteSet(NotebookEvent, frozen=True):
    type = "note_set"
    step: str
    text: str


class Mandate(NotebookEvent, frozen=True):
    """Someone sets the plan moving, with a fresh budget. Their conversation hears how it goes."""

    by: str
    conversation: str
    runs: int


class VerdictGiven(Mandate, frozen=True):
    type = "verdict_given"
    verdict: Verdict
    revision: int
    text: str = ""


class Resumed(Mandate, frozen=True):
    type = "resumed"


class RevisionFailed(NotebookEvent, frozen=True):
    type = "revision_failed"


class Stalled(NotebookEvent, frozen=True):
    type = "stalled"


class RunEnded(NotebookEvent, frozen=True):
    type = "run_ended"


class Told(NotebookEvent, frozen=True):
    """A message to a conversation: the reply to `turn`, or else a turn of its own."""

    type = "told"
    conversation: str
    turn: int | None
    text: str


AnyNotebookEvent = (
    DocumentWritten | NoteSet | VerdictGiven | Resumed | RevisionFailed | Stalled | RunEnded | Told
)
