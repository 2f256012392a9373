"""Reads events from the log, and tells them as the lines of a timeline."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from itertools import groupby
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import Q, QuerySet

from execution.conversations import events as talk
from execution.conversations.machine import CONVERSATION
from execution.core.vocabulary import Event
from execution.models import StoredEvent, Stream
from execution.plans.events import PlanOpened, PlanValidated
from execution.plans.machine import PLAN
from execution.timeline.conversations import tell_of_conversation
from execution.timeline.plans import Narrator
from execution.timeline.tellings import Telling, as_logged, tell_shared

TURN_OPENERS = (talk.MessageReceived, talk.PlanAnnounced, talk.TurnHandedOver, talk.Replied)
#: In one commit, these follow from what a plan did. A conversation's other events lead to it.
CONSEQUENCES = (talk.Replied, talk.CardOpened, talk.CardClosed, talk.GuideEnded, talk.ReviewedPlanEnded)


class Logged(NamedTuple):
    stream: UUID
    version: int
    type: str
    at: datetime
    actor: str
    data: dict[str, Any]
    #: None if this release does not know the type.
    event: Event | None


class Line(NamedTuple):
    logged: Logged
    told: Telling
    #: The title of the shown plan that it belongs to.
    plan: str | None = None

    @property
    def by(self) -> str:
        """Who gave the order, if that was staff or a backend."""
        kind, _, name = self.logged.actor.partition(":")
        role, _, hint = name.partition(":")
        return {"person": name, "key": f"{role} key …{hint}"}.get(kind, "")


class Turn(NamedTuple):
    #: 0 for what comes before the first.
    number: int
    lines: list[Line]


def logged(rows: QuerySet[StoredEvent], *, conversation: UUID) -> list[Logged]:
    """Events of a conversation and its plans, each stream's in order."""
    found = []
    for stream, version, type, at, actor, data in rows.order_by("version").values_list(*Logged._fields[:-1]):
        known = (CONVERSATION if stream == conversation else PLAN).event_types.get(type)
        event = known.model_validate(data) if known else None
        found.append(Logged(stream, version, type, at, actor, data, event))
    return found


def tell(events: Iterable[Logged], *, conversation: UUID) -> list[Line]:
    narrators: dict[UUID, Narrator] = defaultdict(Narrator)
    lines = []
    for each in events:
        teller = tell_of_conversation if each.stream == conversation else narrators[each.stream].tell
        told = each.event and (tell_shared(each.event) or teller(each.event))
        lines.append(Line(each, told or as_logged(each.type, each.data)))
    return lines


def turns_of(conversation: UUID, first: int, last: int) -> list[Turn]:
    """All that happened in the conversation and its plans, from turn `first` until one follows `last`."""
    start, end = _start_of(conversation, first) if first > 1 else None, _start_of(conversation, last + 1)
    streams = Stream.objects.filter(conversation=conversation)
    within = Q(**{name: at for name, at in (("at__gte", start), ("at__lt", end)) if at})
    rows = StoredEvent.objects.filter(within, stream__in=streams.values("id"))
    events = _in_order(logged(rows, conversation=conversation), conversation)

    plans = {each.stream for each in events} - {conversation}
    titles = dict(streams.filter(id__in=plans, view__isnull=False).values_list("id", "view"))
    # What these plans' steps are called was settled before this page.
    earlier = StoredEvent.objects.filter(stream__in=plans, type__in=(PlanOpened.type, PlanValidated.type))
    before = logged(earlier.filter(at__lt=start), conversation=conversation) if start else []
    lines = [
        line._replace(plan=view["title"] or "Plan") if (view := titles.get(line.logged.stream)) else line
        for line in tell([*before, *events], conversation=conversation)[len(before) :]
    ]

    turns = [Turn(first - 1, [])]
    for _, group in groupby(lines, key=lambda line: line.logged.at):
        commit = list(group)
        opened = (line.logged.event.turn for line in commit if isinstance(line.logged.event, TURN_OPENERS))
        if (number := max(opened, default=0)) > turns[-1].number:
            turns.append(Turn(number, []))
        turns[-1].lines.extend(commit)
    return [turn for turn in turns if turn.lines]


def _start_of(conversation: UUID, turn: int) -> datetime | None:
    types = [event.type for event in TURN_OPENERS]
    rows = StoredEvent.objects.filter(stream=conversation, type__in=types, data__turn=turn)
    return rows.order_by("version").values_list("at", flat=True).first()


def _in_order(events: list[Logged], conversation: UUID) -> list[Logged]:
    """By time, except that each stream keeps its own order whatever the machines' clocks said."""
    places: dict[UUID, tuple[datetime, int]] = {}

    def place(each: Logged) -> tuple[datetime, int]:
        rank = 1 if each.stream != conversation else 2 if isinstance(each.event, CONSEQUENCES) else 0
        places[each.stream] = max(places.get(each.stream, (each.at, rank)), (each.at, rank))
        return places[each.stream]

    return sorted(events, key=place)
