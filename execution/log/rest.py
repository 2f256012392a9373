"""The REST calls that show staff the log itself."""

from uuid import UUID

from rest_framework.request import Request
from rest_framework.response import Response

from execution.conversations.rest import InConversation
from execution.log.shapes import LoggedEvent
from execution.models import StoredEvent
from execution.plans.rest import InPlan
from tenants.access.callers import STAFF
from tenants.rest.base import documented
from tenants.rest.paging import MOST, PAGING, Page, page_of_rows

FIELDS = ("version", "type", "at", "actor", "data")


class PlanEvents(InPlan):
    roles = {"GET": STAFF}

    @documented("list_plan_events", Page[LoggedEvent], parameters=PAGING)
    def get(self, request: Request, id: UUID) -> Response:
        return _events(request, id)


class ConversationEvents(InConversation):
    roles = {"GET": STAFF}

    @documented("list_conversation_events", Page[LoggedEvent], parameters=PAGING)
    def get(self, request: Request, id: UUID) -> Response:
        return _events(request, id)


def _events(request: Request, stream: UUID) -> Response:
    rows = StoredEvent.objects.filter(stream=stream).values_list(*FIELDS, named=True)
    return page_of_rows(
        request, rows, "version", show=lambda rows: (row._asdict() for row in rows), usual=MOST
    )
