"""The one way to find a stream for a caller."""

from execution.models import Stream
from tenants.access.callers import BACKENDS, STAFF, Caller
from tenants.problems import NotFound


def find_stream(caller: Caller, kind: str, id: str) -> Stream:
    """Someone else's looks the same as one that does not exist."""
    row = Stream.objects.filter(id=id, kind=kind).defer("state").first()
    if row is None or not _may_see(caller, row):
        raise NotFound(kind)
    return row


def _may_see(caller: Caller, row: Stream) -> bool:
    if row.view is None:
        # The plan behind a direct answer.
        return caller.role in STAFF
    if caller.role in BACKENDS:
        return True
    if caller.role == "person":
        return row.project is not None
    shared = row.kind != "conversation" and row.project is not None and str(row.project) == caller.project
    return shared or str(row.conversation) == caller.conversation
