"""Everything that can happen to a plan that is reviewed, and to no other."""

from execution.core.vocabulary import Event
from execution.plans.shapes import Verdict
from planning.research.findings import Finding


class ReviewEvent(Event, frozen=True):
    pass


class DocumentWritten(ReviewEvent, frozen=True):
    """Begins a revision. Its steps follow in `plan_validated`."""

    type = "document_written"
    summary: str = ""
    datasets: tuple[Finding, ...] = ()
    papers: tuple[Finding, ...] = ()


class NoteSet(ReviewEvent, frozen=True):
    type = "note_set"
    step: str
    text: str


class Mandate(ReviewEvent, frozen=True):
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


class RevisionFailed(ReviewEvent, frozen=True):
    type = "revision_failed"


class Stalled(ReviewEvent, frozen=True):
    type = "stalled"


class RunEnded(ReviewEvent, frozen=True):
    type = "run_ended"


class Told(ReviewEvent, frozen=True):
    """A message to a conversation: the reply to `turn`, or else a turn of its own."""

    type = "told"
    conversation: str
    turn: int | None
    text: str


AnyReviewEvent = (
    DocumentWritten | NoteSet | VerdictGiven | Resumed | RevisionFailed | Stalled | RunEnded | Told
)
