"""Rebuilds, from the log, the news that a feed has missed."""

import heapq
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from itertools import groupby
from typing import NamedTuple

import orjson

from execution.conversations.events import PlanAnnounced
from execution.core.machine import Head
from execution.core.orders import Change
from execution.kinds import MACHINES, home_of
from execution.log.reading import load, read
from execution.models import Stream
from execution.news import Item, conversation_items, plan_items
from execution.plans.machine import PLAN
from execution.projects.events import PlanListed
from tenants.scope import across_tenants

IDS_PER_QUERY = 10_000


class Missed(NamedTuple):
    items: list[tuple[str, Item]]
    version: int
    #: The versions of the shown plans that have not ended.
    plans: dict[str, int]


def missed(kind: str, home: str, version: int, plans: Mapping[str, int]) -> Missed:
    """For a conversation or a project, and the plans announced on it."""
    # The home is read first, so that each plan is at least as new as any reply found here.
    head = load(MACHINES[kind], home)
    records = read(head.machine, home, after=version, version__lte=head.version)
    if kind == "project":
        own = [
            (at, home, Item("notebook", head.version, orjson.dumps(head.view()), "notebook"))
            for _, at, _ in records[-1:]
        ]
    else:
        own = [(at, home, item) for event, at, _ in records for item in conversation_items([event], head)]
    announced = {event.plan: 0 for event, _, _ in records if isinstance(event, PlanAnnounced | PlanListed)}
    still_open: dict[str, int] = {}
    views = [list(_views(plan, seen, home, still_open)) for plan, seen in (announced | dict(plans)).items()]
    # Merging keeps each stream's own order whatever the clocks say. On a tie, a view precedes its reply.
    merged = heapq.merge(*views, own, key=lambda entry: entry[0])
    return Missed([(stream, item) for _, stream, item in merged], head.version, still_open)


def _views(
    plan: str, seen: int, home: str, still_open: dict[str, int]
) -> Iterator[tuple[datetime, str, Item]]:
    records = read(PLAN, plan)
    opened = Head(PLAN, plan).after(record.event for record in records[:1])
    if home_of(opened) != home:
        return
    head = Head(PLAN, plan).after(record.event for record in records[:seen])
    for at, commit in groupby(records[seen:], key=lambda record: record.at):
        change = Change(head)
        change.add([record.event for record in commit])
        head = change.head
        for item in plan_items(change):
            yield at, plan, item
    # A notebook plan's nodes follow its cells even after its end.
    if head.view() and (head.state.brief.project or not head.state.ended):
        still_open[plan] = head.version


def versions_of(streams: Sequence[str]) -> dict[str, int]:
    """An erased stream's is 0."""
    found = dict.fromkeys(streams, 0)
    with across_tenants():
        for start in range(0, len(streams), IDS_PER_QUERY):
            rows = Stream.objects.filter(id__in=streams[start : start + IDS_PER_QUERY])
            found |= {str(id): version for id, version in rows.values_list("id", "version")}
    return found
