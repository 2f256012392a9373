"""The two exceptions to "events never change", both for erasure. Each needs a transaction."""

from collections.abc import Collection, Sequence
from uuid import UUID, uuid4

import orjson
from django.utils import timezone

from execution.core.machine import Head
from execution.core.vocabulary import ENGINE, Redacted
from execution.kinds import MACHINES
from execution.log import snapshots
from execution.log.reading import read
from execution.models import Backlog, StoredEvent, Stream


def lock_streams(**only: object) -> list[Stream]:
    """A commit takes a locked row for a conflict and tries again, so this cannot deadlock with one."""
    return list(Stream.objects.filter(**only).defer("view", "state").order_by("id").select_for_update())


def remove_streams(streams: Collection[UUID]) -> int:
    """Returns how many events they had."""
    Backlog.objects.filter(stream__in=streams).delete()
    _, removed = Stream.objects.filter(id__in=streams).only("id").delete()
    return removed.get(StoredEvent._meta.label, 0)


def replace_events(stream: Stream, events: Sequence[StoredEvent]) -> None:
    """For a locked stream. The new events must leave its lease, its work and its alarm as they were."""
    StoredEvent.objects.filter(stream=stream, version__in=[event.version for event in events]).delete()
    mark = StoredEvent(
        stream=stream,
        version=stream.version + 1,
        type=Redacted.type,
        at=timezone.now(),
        actor=ENGINE,
        data={},
        commit=uuid4(),
        keyed=False,
    )
    StoredEvent.objects.bulk_create([*events, mark])
    machine, id = MACHINES[stream.kind], str(stream.id)
    head = Head(machine, id).after(record.event for record in read(machine, id))
    state = snapshots.dump(head)
    Stream.objects.filter(id=id).update(
        version=head.version, view=head.view(), state=orjson.loads(state) if state else None
    )
