"""The REST calls that show staff the log itself."""

from datetime import datetime
from typing import Any
from uuid import UUID

from drf_spectacular.utils import OpenApiParameter
from pydantic import BaseModel, Field
from rest_framework.request import Request
from rest_framework.response import Response

from execution.conversations.rest import InConversation
from execution.models import StoredEvent
from execution.plans.rest import InPlan
from tenants.access.callers import STAFF
from tenants.problems import parse
from tenants.rest.base import documented

PAGE = 1000


class EventQuery(BaseModel):
    after: int = Field(0, ge=0, lt=2**31)


class LoggedEvent(BaseModel):
    version: int
    type: str
    at: datetime
    actor: str
    data: dict[str, Any]


class EventPage(BaseModel):
    results: list[LoggedEvent]
    next_after: int | None


class PlanEvents(InPlan):
    roles = {"GET": STAFF}

    @documented("list_plan_events", EventPage, parameters=[OpenApiParameter("after", int)])
    def get(self, request: Request, id: UUID) -> Response:
        return _events(request, id)


class ConversationEvents(InConversation):
    roles = {"GET": STAFF}

    @documented("list_conversation_events", EventPage, parameters=[OpenApiParameter("after", int)])
    def get(self, request: Request, id: UUID) -> Response:
        return _events(request, id)


def _events(request: Request, stream: UUID) -> Response:
    after = parse(EventQuery, request.query_params.dict()).after
    rows = StoredEvent.objects.filter(stream=stream, version__gt=after).order_by("version")
    events = list(rows.values(*LoggedEvent.model_fields)[: PAGE + 1])
    return Response({"results": events[:PAGE], "next_after": after + PAGE if len(events) > PAGE else None})
