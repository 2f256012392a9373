"""Whether a run is over, and how it ended. The log decides, so a lost notification cannot leave it open."""

from collections.abc import Collection
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import Q

from execution.conversations.events import PlanAnnounced, Replied
from execution.conversations.reading import transcript
from execution.conversations.shapes import Transcript
from execution.models import StoredEvent, Stream
from execution.plans.events import CancelRequested, StageChanged, StepSkipped
from execution.wording import say
from realtime.agui import interrupts
from realtime.agui.interrupts import Json
from tenants.problems import NotFound

LIVE = ("drafting", "review", "building", "built", "running")
LIMITS = ("budget", "oversize", "too_deep", "too_long")


class Ending(NamedTuple):
    outcome: Json
    #: What has been said since the run began, and all plans as they are now.
    shown: Transcript


def ending_since(start: Stream, under_way: Collection[str]) -> Ending | None:
    """None while anything can still happen without the user.

    `start` is the conversation as the run began, and `under_way` the shown plans that had not ended then.
    """
    at_work = Q(holder__gt="") | Q(due_at__isnull=False)
    # One statement, so that a turn which passes from one stream to another is seen in one of them.
    found = Stream.objects.filter(Q(id=start.id) | at_work | Q(view__stage__in=LIVE), conversation=start.id)
    rows = {row.id: row for row in found.defer("state").order_by("created_at")}
    if start.id not in rows:
        raise NotFound("conversation")
    if any(row.holder or row.due_at for row in rows.values()):
        return None
    chat = rows.pop(start.id)
    summary: Any = chat.view
    plans: list[Any] = [row.view for row in rows.values()]
    cards = list(filter(interrupts.is_for_user, summary["cards"]))
    reviews = {plan["id"]: asked for plan in plans if (asked := interrupts.of_plan(plan))}
    # Any other open plan waits for staff, a kernel or a retry, and the run waits with it.
    with_user = {
        *reviews,
        *(card["plan"] for card in cards if card["kind"] == "approval"),
        *(plan["id"] for plan in plans if plan["kind"] == "guided" and plan["replying"] is None),
    }
    if {*summary["open_plans"], *(plan["id"] for plan in plans)} - with_user:
        return None
    outcome: Json = {"type": "interrupt", "interrupts": [*map(interrupts.of_card, cards), *reviews.values()]}
    if not outcome["interrupts"]:
        outcome = {"type": "cancelled" if _was_stopped(start, under_way) else "success"}
    return Ending(outcome, transcript(chat, after=(start.view or {})["last_seq"]))


def _was_stopped(start: Stream, under_way: Collection[str]) -> bool:
    """By a person or by a limit."""
    summary = start.view or {}
    since = StoredEvent.objects.filter(stream=start, version__gt=start.version)
    # A turn that is stopped while it is being routed has no plan, and only its reply tells.
    if since.filter(type=Replied.type, data__text=say(summary["locale"], "ending_cancelled")).exists():
        return True
    announced = since.filter(type=PlanAnnounced.type).values_list("data", flat=True)
    plans = [*under_way, *summary["open_plans"], *(data["plan"] for data in announced)]
    stops = (
        Q(type=CancelRequested.type, data__scope="plan")
        | Q(type=StageChanged.type) & (Q(data__stage="cancelled") | Q(data__reason__in=LIMITS))
        | Q(type=StepSkipped.type, data__cause="budget")
    )
    return StoredEvent.objects.filter(
        stops, stream__in=list(map(UUID, plans)), stream__conversation=start.id
    ).exists()
