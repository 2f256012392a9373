"""Proves that every stream's row is what its events alone give."""

from collections.abc import Iterator

import orjson
from django.db.models import F

from execution.core.machine import Head
from execution.kinds import MACHINES, conversation_of, project_of, user_of
from execution.log import snapshots
from execution.log.reading import read
from execution.log.slots import pool_at
from execution.models import StoredEvent, Stream
from tenants.models import Tenant
from tenants.scope import as_tenant

PAGE = 500


def verify_all() -> Iterator[tuple[Stream, list[str]]]:
    """Yield each stream with its differences. Safe beside a running server."""
    for tenant in Tenant.objects.order_by("id"):
        page: list[Stream] = []
        while True:
            with as_tenant(tenant.id):
                streams = Stream.objects.filter(**{"id__gt": page[-1].id} if page else {})
                page = list(streams.order_by("id")[:PAGE])
                checked = [(stream, differences(stream)) for stream in page]
            yield from checked
            if len(page) < PAGE:
                break


def differences(stream: Stream) -> list[str]:
    machine, id = MACHINES[stream.kind], str(stream.id)
    try:
        records = read(machine, id, version__lte=stream.version)
        head = Head(machine, id).after(record.event for record in records)
        view, state = head.view(), snapshots.dump(head)
        if stream.holder and machine.progress and stream.view:
            shown_at = stream.view["version"]
            if all(type(record.event) in machine.progress for record in records[shown_at:]):
                view = Head(machine, id).after(record.event for record in records[:shown_at]).view()
    except (ValueError, LookupError, AttributeError, TypeError) as error:
        return [f"its events cannot be replayed ({type(error).__name__})"]
    pairs = {
        "version": (stream.version, head.version),
        "view": (stream.view, view),
        "conversation": (str(stream.conversation), conversation_of(head)),
        "project": (stream.project and str(stream.project), project_of(head)),
        "user": (stream.user, user_of(head)),
        "holder": (stream.holder, head.lease.holder or ""),
        "pool": (stream.pool, pool_at(stream.tenant_id, head)),
        "alarm": (stream.alarm_at, machine.alarm(head.state)),
        "due time": (stream.due_at is not None, head.due),
    }
    if state and stream.state and stream.state.get("format") == snapshots.FORMAT:
        pairs["state"] = (stream.state, orjson.loads(state))
    found = [
        f"its {name} differs from the replay" for name, (kept, replayed) in pairs.items() if kept != replayed
    ]
    # One query, so that a commit made meanwhile moves both sides of the comparison.
    newer = StoredEvent.objects.filter(stream_id=id, version__gt=F("stream__version"))
    return [*found, "it has events past its version"] if newer.exists() else found
