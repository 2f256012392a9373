"""Requests each page of the admin site through all of Django, as a signed-in admin."""

import statistics
import time
from datetime import timedelta

import psutil
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from benchmarks.admin_seed import Seeded
from execution.models import Entry, Stream
from tenants.models import Membership, Person
from tenants.scope import as_tenant


def report(seeded: Seeded, *, rounds: int) -> None:
    chat, plan = seeded.long_conversation, seeded.long_plan
    with as_tenant(seeded.tenant.id):
        person, _ = Person.objects.get_or_create(email="admin@example.com")
        Membership.objects.get_or_create(person=person, role="admin")
        oldest = Entry.objects.filter(kind="conversation").order_by("id")[100]
        version = Stream.objects.get(id=chat).version
    client = Client()
    client.force_login(person)
    long_ago = timezone.now().date() - timedelta(days=85)
    pages = {
        "Conversations": "conversations/",
        "Conversations, one of the last pages": f"conversations/?before={oldest.id}",
        "Conversations of one agent, long ago": f"conversations/?agent=desk&until={long_ago}",
        "Conversations of one user": "conversations/?user=user7@example.com",
        "Conversations waiting for staff": "conversations/?only=waiting",
        "Previews": "conversations/?only=previews",
        "Search: an id": f"conversations/?q={oldest.stream}",
        "Search: a user": "conversations/?q=user7@example.com",
        "Search: the commonest word": "conversations/?q=word1",
        "Search: four common words": "conversations/?q=word1+word2+word3+word4",
        "Search: a word that nobody said": "conversations/?q=unheard",
        "Search: two common words that never meet": "conversations/?q=research+desk",
        "Search: a common word, with a filter that it never meets": "conversations/?q=research&agent=desk",
        "Plans": "plans/",
        "Plans, with a filter that none meets": "plans/?standing=failed",
        "Search of plans": "plans/?q=suppliers+word1",
        "Approvals": "approvals/",
        "Usage, 30 days": "usage/",
        "Usage, 365 days": "usage/?days=365",
        "Offers and drop-outs, 30 days": "guidance/",
        "Offers and drop-outs, 365 days": "guidance/?days=365",
        "A conversation of 500 turns, its end": f"conversations/{chat}/",
        "A conversation of 500 turns, its middle": f"conversations/{chat}/?turn=250",
        "The state at its last event": f"conversations/{chat}/events/{version}/",
        "A guided plan of 500 turns": f"plans/{plan}/",
    }
    print(f"{'Page':<60}{'queries':>8}{'median ms':>11}{'slowest ms':>12}{'CPU ms':>8}")
    for name, address in pages.items():
        _request(client, address)
        with CaptureQueriesContext(connection) as captured:
            _request(client, address)
        queries = len(captured)
        before = _cpu_seconds()
        times = [_request(client, address) for _ in range(rounds)]
        cpu = (_cpu_seconds() - before) * 1000 / rounds
        median = statistics.median(times)
        print(f"{name:<60}{queries:>8}{median:>11.0f}{max(times):>12.0f}{cpu:>8.0f}", flush=True)


def _cpu_seconds() -> float:
    """Of this process and of PostgreSQL. Unlike the clock, it holds on a busy machine."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_backend_pid()")
        backend = psutil.Process(cursor.fetchone()[0])
    # The server's own figure takes in the parallel workers that have ended.
    server = psutil.Process(backend.ppid()).cpu_times()
    return time.process_time() + sum(backend.cpu_times()[:2]) + server.children_user + server.children_system


def _request(client: Client, address: str) -> float:
    started = time.perf_counter()
    if (status := client.get(f"/admin/{address}").status_code) != 200:
        raise RuntimeError(f"{address} answered {status}.")
    return (time.perf_counter() - started) * 1000
