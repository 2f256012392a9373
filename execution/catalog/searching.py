"""Finds conversations and plans, newest first, in one query a page."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from typing import NamedTuple
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet

from execution.catalog.words import keys_of, words_in
from execution.models import Entry, Mention, Stream
from tenants.models import Preview

PAGE = 50
MAX_WORDS = 8


@dataclass(frozen=True, kw_only=True)
class Search:
    """What is left empty does not narrow it."""

    q: str = ""
    agent: str = ""
    user: str = ""
    since: date | None = None
    until: date | None = None
    standing: str = ""
    plan_kind: str = ""
    #: "waiting" for staff, "previews", or "real" for all but those.
    only: str = ""
    #: The id of the last entry on the page before.
    before: int | None = None


class Found(NamedTuple):
    #: Each also has `preview`.
    entries: list[Entry]
    next_before: int | None


def in_preview() -> Exists:
    return Exists(Preview.objects.filter(conversation=OuterRef("conversation")))


def not_in_preview() -> Q:
    """NOT IN is always a hash. Row-level security misleads the planner into a nested loop for NOT EXISTS."""
    return ~Q(conversation__in=Preview.objects.values("conversation"))


def start_of(day: date) -> datetime:
    return datetime.combine(day, time.min, UTC)


def find(kind: str, search: Search) -> Found:
    given = {
        "agent": search.agent,
        "user": search.user,
        "standing": search.standing,
        "plan_kind": search.plan_kind,
        "started_at__gte": search.since and start_of(search.since),
        "started_at__lte": search.until and datetime.combine(search.until, time.max, UTC),
        "id__lt": search.before,
    }
    rows = Entry.objects.filter(kind=kind, **{name: value for name, value in given.items() if value})
    only = {"waiting": Q(waiting_since__isnull=False), "previews": in_preview(), "real": not_in_preview()}
    rows = _matching(rows, kind, search.q).filter(only.get(search.only, Q()))
    entries: list[Entry] = list(rows.annotate(preview=in_preview()).order_by("-id")[: PAGE + 1])
    return Found(entries[:PAGE], entries[PAGE - 1].id if len(entries) > PAGE else None)


def _matching(rows: QuerySet[Entry], kind: str, text: str) -> QuerySet[Entry]:
    with suppress(ValueError):
        # A conversation's id finds its plans too, and a plan's id its conversation.
        id = UUID(text)
        if kind == "conversation":
            streams = Stream.objects.filter(id=id).values_list("conversation")
        else:
            streams = Stream.objects.filter(Q(id=id) | Q(conversation=id)).values_list("id")
        # Many backends name their users by UUID.
        return rows.filter(stream__in=streams.union(rows.filter(user=text).values_list("stream")))
    words = words_in(text)
    for key in keys_of(kind, words[:MAX_WORDS]):
        rows = rows.filter(id__in=Mention.objects.filter(word=key).values("entry"))
    return rows.none() if text and not words else rows
