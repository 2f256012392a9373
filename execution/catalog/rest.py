"""The REST calls for the approvals that wait for staff, and for usage."""

import sys
from datetime import date, timedelta
from typing import Annotated, Any
from uuid import UUID

from django.utils import timezone
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter
from pydantic import AwareDatetime, BaseModel, Field
from rest_framework.request import Request
from rest_framework.response import Response

from execution.access import find_stream
from execution.catalog.approvals import Approval, answer_approval, open_approvals
from execution.catalog.usage import usage_by_day
from execution.rest import LogView
from tenants.access.callers import STAFF
from tenants.fields import Closed
from tenants.problems import Fault, Invalid, parse
from tenants.rest.base import documented
from tenants.rest.paging import PAGING, Page, cursor, page_of_items
from tenants.rest.shapes import Done

USUAL_DAYS, MOST_DAYS = 30, 366
Day = Annotated[date, Field(ge=date(2000, 1, 1), le=date(2999, 1, 1))]


class WaitingApproval(BaseModel, from_attributes=True):
    plan: UUID
    number: int
    step: str
    title: str
    conversation: UUID
    card: str
    agent: str
    user: str
    preview: bool
    asked_at: AwareDatetime
    deadline: AwareDatetime | None
    payload: dict[str, Any] = Field(description="Exactly what will be sent.")


class Decision(Closed, strict=True):
    accept: bool


class DayOfUsage(BaseModel):
    day: date
    conversations: int = Field(description="Those with a model call on this day.")
    calls: int
    input_tokens: int
    output_tokens: int


class Days(BaseModel):
    since: Day | None = None
    until: Day | None = None


class Approvals(LogView):
    roles = {"GET": STAFF}

    @documented("list_approvals", Page[WaitingApproval], parameters=PAGING)
    def get(self, request: Request) -> Response:
        """Those that wait for staff, oldest first."""

        def show(approval: Approval) -> object:
            return WaitingApproval.model_validate(approval).model_dump(mode="json")

        waiting = open_approvals(limit=sys.maxsize).approvals
        return page_of_items(request, waiting, lambda a: cursor(a.asked_at, a.plan, a.number), show)


class ApprovalAnswer(LogView):
    roles = {"POST": STAFF}

    def locate(self, **ids: Any) -> None:
        find_stream(self.caller, "plan", str(ids["id"]))

    @documented("answer_approval", Done, request=Decision)
    def post(self, request: Request, id: UUID, number: int) -> Response:
        """Answers 409 if it has been answered, has expired, or its plan has ended."""
        granted, runtime = parse(Decision, self.body()).accept, self.runtime
        runtime.wait_for(
            answer_approval(runtime.journal, id, number, granted=granted, actor=self.caller.actor)
        )
        return Response({})


class Usage(LogView):
    roles = {"GET": STAFF}

    @documented(
        "list_usage",
        Page[DayOfUsage],
        parameters=[
            OpenApiParameter("since", OpenApiTypes.DATE, description=f"Left out: {USUAL_DAYS} days in all."),
            OpenApiParameter("until", OpenApiTypes.DATE, description="Included. Left out: today."),
            *PAGING,
        ],
    )
    def get(self, request: Request) -> Response:
        """Model calls and tokens for each day, in UTC, oldest first. Previews are left out."""
        days = parse(Days, request.query_params.dict())
        until = days.until or timezone.now().date()
        since = days.since or until - timedelta(USUAL_DAYS - 1)
        if not 0 <= (until - since).days < MOST_DAYS:
            detail = f"This must be on or before `until`, and within {MOST_DAYS} days of it."
            raise Invalid([Fault("bad_shape", "since", detail)])
        usage = usage_by_day(since, until)
        return page_of_items(request, usage, lambda each: str(each.day), lambda each: each._asdict())
