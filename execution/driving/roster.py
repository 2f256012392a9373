"""Heartbeats, and the search for streams that need a driver. Time is always the database's."""

from datetime import timedelta
from typing import NamedTuple

from django.db.models import Q
from django.db.models.functions import Now

from execution.models import Stream, Worker
from tenants.scope import across_tenants

ALARMS_AT_ONCE = 200


class Sighting(NamedTuple):
    tenant: int
    kind: str
    stream: str
    version: int = 0
    holder: str = ""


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


def sweep(worker: str, *, kinds: list[str], room: int, take_over: bool) -> list[Sighting]:
    """This worker's own streams, then those whose holder is gone, then up to `room` that are due."""
    others = Worker.objects.filter(alive_until__gte=Now()).exclude(id=worker).values("id")
    held = Q(holder__gt="") & (~Q(holder__in=others) if take_over else Q(holder=worker))
    with across_tenants():
        rows = Stream.objects.filter(kind__in=kinds).values_list("tenant", "kind", "id", "version", "holder")
        found = [*rows.filter(held), *rows.filter(due_at__isnull=False).order_by("due_at")[:room]]
    return [Sighting(tenant, kind, str(id), version, holder) for tenant, kind, id, version, holder in found]


def alarms() -> list[Sighting]:
    with across_tenants():
        rows = (
            Stream.objects.filter(alarm_at__lte=Now())
            .order_by("alarm_at")
            .values_list("tenant", "kind", "id")
        )
        return [Sighting(tenant, kind, str(id)) for tenant, kind, id in rows[:ALARMS_AT_ONCE]]
