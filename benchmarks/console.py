"""Times the operator console's pages on PostgreSQL, with one tenant's 100,000 conversations in one month.

Run as `python -m benchmarks.console`.
"""

import time
from argparse import ArgumentParser
from contextlib import suppress
from statistics import median

import psutil
from django.db import connection
from django.test import Client

from benchmarks.harness.in_process import django_on_postgres

LISTS = ("tenants", "endpoints", "assignments", "people", "audit", "health")
PERIOD = "?first=2000-01-01"
PAGES = {**dict.fromkeys(LISTS, ""), "billing": PERIOD, "residency": f"{PERIOD}&tenant=tenant-000"}
TENANTS, ENDPOINTS, CALLS_EACH, REQUESTS = 200, 10, 3, 9
CALLS = """
INSERT INTO tenants_modelcall
 (tenant_id, at, conversation, role, endpoint, model, region, input_tokens, output_tokens, seconds, outcome)
SELECT %(tenant)s, now() - (%(count)s - n) * interval '28 days' / %(count)s, md5(n::text)::uuid,
    'chat', 'endpoint-' || k, 'small', 'eu', 400, 60, 1, CASE WHEN n %% 50 = 0 THEN 'timeout' ELSE 'stop' END
FROM generate_series(1, %(count)s) n, generate_series(1, %(each)s) k ORDER BY n
"""
PREVIEWS = """
INSERT INTO tenants_preview (tenant_id, conversation)
SELECT %(tenant)s, md5(n::text)::uuid FROM generate_series(1, %(count)s, 100) n
"""
STREAMS = """
INSERT INTO execution_stream
    (tenant_id, id, kind, conversation, created_at, version, view, "user", holder, pool, trace)
SELECT %(tenant)s, md5(n || kind)::uuid, kind, md5(n::text)::uuid, now(), 1,
    '{"stalled": false}', '', '', '', ''
FROM generate_series(1, %(count)s) n, unnest(ARRAY['conversation', 'plan']) kind
"""


def fill(conversations: int) -> Client:
    from tenants.models import Assignment, Endpoint, Person, Tenant
    from tenants.scope import across_tenants

    tenants = Tenant.objects.bulk_create(Tenant(slug=f"tenant-{n:03}") for n in range(TENANTS))
    endpoints = Endpoint.objects.bulk_create(
        Endpoint(name=f"endpoint-{n}", api="openai") for n in range(ENDPOINTS)
    )
    with across_tenants(), connection.cursor() as cursor:
        Assignment.objects.bulk_create(
            Assignment(tenant=tenant, role=role, endpoint=endpoints[0])
            for tenant in tenants
            for role in ("chat", "quick", "planning")
        )
        for statement in (CALLS, PREVIEWS, STREAMS):
            cursor.execute(statement, {"tenant": tenants[0].id, "count": conversations, "each": CALLS_EACH})
        cursor.execute("VACUUM ANALYZE")
    client = Client(headers={"host": "127.0.0.1"})
    client.force_login(Person.objects.create(email="operator@planloom.example", is_operator=True))
    return client


def cpu_seconds() -> float:
    """Of this process and of PostgreSQL's. Unlike the clock, it hardly depends on what else is running."""
    total = 0.0
    for process in (psutil.Process(), *psutil.Process().children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total


def measure(client: Client, address: str, requests: int) -> None:
    clock, cpu = [], []
    for _ in range(requests):
        used, started = cpu_seconds(), time.perf_counter()
        response = client.get(f"/operator/{address}")
        assert response.status_code == 200, response
        response.getvalue()
        clock.append(time.perf_counter() - started)
        cpu.append(cpu_seconds() - used)
    print(f"{address.partition('?')[0]:18} {median(clock) * 1000:6.0f} ms, CPU {median(cpu) * 1000:6.0f} ms")


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--conversations", type=int, default=100_000)
    conversations = parser.parse_args().conversations
    with django_on_postgres():
        client = fill(conversations)
        for page, query in PAGES.items():
            measure(client, f"{page}/{query}", REQUESTS)
        measure(client, f"billing/usage.csv{PERIOD}", 1)


if __name__ == "__main__":
    main()
