"""Heartbeats, and the search for streams that need a driver. Time is always the database's."""

from collections import Counter
from collections.abc import Iterable
from datetime import timedelta
from typing import Any, NamedTuple

from django.db.models import Count, F, Min, Q, Window
from django.db.models.functions import Now, RowNumber

from execution.models import Stream, Worker
from tenants.scope import across_tenants

ALARMS_AT_ONCE = 200
SIGHTED = ("tenant", "kind", "id", "version", "holder", "trace")


class Sighting(NamedTuple):
    tenant: int
    kind: str
    stream: str
    version: int = 0
    holder: str = ""
    trace: str = ""


class Sweep(NamedTuple):
    found: list[Sighting]
    #: The pools of slots that have more work waiting than they have room for.
    crowded: set[str]


def beat(worker: str, seconds: float) -> None:
    """Renews all of a worker's leases at once."""
    until = Now() + timedelta(seconds=seconds)
    if not Worker.objects.filter(id=worker).update(alive_until=until):
        Worker.objects.filter(alive_until__lt=Now()).delete()
        Worker.objects.create(id=worker, alive_until=until)


def leave(worker: str) -> None:
    Worker.objects.filter(id=worker).delete()


def forget_all_workers() -> None:
    """For a process that knows it is the only one, and so need not wait for leases to lapse."""
    Worker.objects.all().delete()


def count_alive() -> int:
    return Worker.objects.filter(alive_until__gte=Now()).count()


def backlog() -> tuple[int, float]:
    """How many streams are due, and for how many seconds the oldest has been. Suspended tenants aside."""
    with across_tenants():
        due = Stream.objects.filter(due_at__isnull=False, tenant__suspended=False)
        found = due.aggregate(count=Count("id"), age=Now() - Min("due_at"))
    return found["count"], max(found["age"].total_seconds(), 0) if found["count"] else 0


def sweep(worker: str, *, kinds: list[str], room: int, take_over: bool) -> Sweep:
    """This worker's own streams and those whose holder is gone, then up to `room` that are due."""
    others = Worker.objects.filter(alive_until__gte=Now()).exclude(id=worker).values("id")
    whose = ~Q(holder__in=others) if take_over else Q(holder=worker)
    with across_tenants():
        held = _sightings(Stream.objects.filter(whose, holder__gt="", kind__in=kinds).values_list(*SIGHTED))
        due, crowded = _due(kinds, room)
    return Sweep([*held, *due], crowded)


def _due(kinds: list[str], room: int) -> Sweep:
    """Each tenant's oldest, as far as its slots go. Those with the least under way come first."""
    due = Stream.objects.filter(due_at__isnull=False, kind__in=kinds, tenant__suspended=False)
    if not room or not due.exists():
        return Sweep([], set())
    taken = Counter(dict(Stream.objects.filter(holder__gt="").values_list("pool").annotate(Count("id"))))
    fronts = (
        due.annotate(place=Window(RowNumber(), partition_by="pool", order_by="due_at"))
        .filter(place__lte=F("tenant__max_concurrent") + 1)
        .order_by("place", "due_at")
        .values_list("pool", "place", "tenant__max_concurrent", *SIGHTED)
    )
    fitting, crowded = [], set()
    # A pool shows at most one more row that does not fit than it has slots taken.
    for pool, place, slots, *row in fronts[: 2 * (room + taken.total())]:
        if taken[pool] + place <= slots:
            fitting.append((taken[pool] + place, row))
        else:
            crowded.add(pool)
    fitting.sort(key=lambda entry: entry[0])
    return Sweep(_sightings(row for _, row in fitting[:room]), crowded)


def _sightings(rows: Iterable[Any]) -> list[Sighting]:
    return [Sighting(tenant, kind, str(id), *rest) for tenant, kind, id, *rest in rows]


def exists(stream: str) -> bool:
    return Stream.objects.filter(id=stream).exists()


def alarms() -> list[Sighting]:
    with across_tenants():
        rows = (
            Stream.objects.filter(alarm_at__lte=Now())
            .order_by("alarm_at")
            .values_list("tenant", "kind", "id")
        )
        return [Sighting(tenant, kind, str(id)) for tenant, kind, id in rows[:ALARMS_AT_ONCE]]
