"""The approvals that wait for a tenant's staff."""

from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import F, OuterRef, Subquery

from execution.catalog.searching import in_preview
from execution.core.orders import Order
from execution.log.journal import Journal
from execution.models import Backlog, Entry, StoredEvent, Stream
from execution.plans.commands import AnswerApproval
from execution.plans.events import ApprovalRequested
from execution.plans.machine import PLAN
from tenants.audit import audit
from tenants.problems import NotFound
from tenants.threads import in_thread


class Approval(NamedTuple):
    conversation: UUID
    card: str
    plan: UUID
    number: int
    step: str
    title: str
    agent: str
    user: str
    preview: bool
    asked_at: datetime
    deadline: datetime | None
    payload: dict[str, Any]


class Inbox(NamedTuple):
    approvals: list[Approval]
    total: int


def open_approvals(*, offset: int = 0, limit: int = 50) -> Inbox:
    """Those of the conversation that has waited longest come first. It is never behind the log."""
    waiting = Entry.objects.filter(waiting_since__isnull=False).values_list("stream")
    since = Entry.objects.filter(stream=OuterRef("id")).values("waiting_since")
    rows = (
        Stream.objects.filter(
            id__in=waiting.union(Backlog.objects.values_list("stream")), kind="conversation"
        )
        .annotate(since=Subquery(since), preview=in_preview())
        .order_by(F("since").asc(nulls_last=True), "created_at")
    )
    cards = [
        (card, view, preview)
        for view, preview in rows.values_list("view", "preview")
        if view
        for card in view["cards"]
        if card.get("audience") == "staff"
    ]
    page = cards[offset : offset + limit]
    events = StoredEvent.objects.filter(
        stream__in={card["plan"] for card, _, _ in page}, type=ApprovalRequested.type
    )
    # A step has one open request at most, which is its latest.
    requests = {
        (str(plan), data["step"]): (at, ApprovalRequested.model_validate(data))
        for plan, at, data in events.order_by("version").values_list("stream", "at", "data")
    }
    approvals = [
        Approval(
            conversation=UUID(view["id"]),
            card=card["id"],
            plan=UUID(card["plan"]),
            number=asked[1].number,
            step=card["step"],
            title=card["title"],
            agent=view["agent"],
            user=view["user"] or "",
            preview=preview,
            asked_at=asked[0],
            deadline=asked[1].deadline,
            payload=asked[1].payload,
        )
        for card, view, preview in page
        if (asked := requests.get((card["plan"], card["step"])))
    ]
    return Inbox(approvals, len(cards))


async def answer_approval(journal: Journal, plan: UUID, number: int, *, granted: bool, actor: str) -> None:
    """Raises `WrongStage` if it has been answered, has expired, or its plan has ended."""
    await in_thread(_require_for_staff)(plan, number)
    await journal.submit(Order(PLAN, str(plan), [AnswerApproval(number, granted, actor=actor)]))
    # Neither the payload nor the step's title: both may hold the user's words.
    await in_thread(audit)(
        actor=actor, action="Approved" if granted else "Denied", subject=f"Request {number} of plan {plan}"
    )


def _require_for_staff(plan: UUID, number: int) -> None:
    asked = StoredEvent.objects.filter(stream=plan, type=ApprovalRequested.type)
    if (number, "staff") not in asked.values_list("data__number", "data__audience"):
        raise NotFound("approval")
