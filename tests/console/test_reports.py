"""Billing, residency and health, and the cost of every list."""

import asyncio
import csv
import io
import re
import uuid
from datetime import UTC, datetime, timedelta

import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer
from django.db import OperationalError, connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from execution.models import Stream, Worker
from tenants.access.keys import issue_key
from tenants.console import billing
from tenants.models import Assignment, HostCalls, ModelCall, Preview
from tenants.outbound import tally
from tenants.outbound.guard import Outbound, OutboundError, Reach
from tenants.outbound.mcp import list_tools
from tenants.scope import as_tenant
from tests.support.accounts import new_email
from tests.support.api import until
from tests.support.people import signed_in

pytestmark = pytest.mark.both_modes

MARCH = {"first": "2026-03-01", "last": "2026-03-31"}


def called(conversation=None, **fields):
    usual = {"role": "chat", "endpoint": "frankfurt", "model": "small", "region": "eu", "outcome": "stop"}
    usual |= {"input_tokens": 10, "output_tokens": 1, "seconds": 1, "at": datetime(2026, 3, 9, tzinfo=UTC)}
    ModelCall.objects.create(conversation=conversation or uuid.uuid4(), **usual | fields)


def rows_of(response):
    return list(csv.DictReader(io.StringIO(response.getvalue().decode())))


def test_billing_has_a_row_per_conversation_without_previews(operator, make_tenant, monkeypatch):
    monkeypatch.setattr(billing, "BATCH", 2)
    tenant, long, preview = make_tenant(), uuid.uuid4(), uuid.uuid4()
    with as_tenant(make_tenant().id):
        called()
    with as_tenant(tenant.id):
        for _ in range(4):
            called()
            called(long)
        called(long, model="=1+1", at=datetime(2026, 3, 31, 23, 59, 59, tzinfo=UTC))
        called(long, at=datetime(2026, 4, 1, tzinfo=UTC))
        called(Preview.objects.create(conversation=preview).conversation)

    rows = rows_of(operator.get("/operator/billing/usage.csv", {"tenant": tenant.slug, **MARCH}))
    assert len(rows) == 5
    assert next(row for row in rows if row["conversation"] == str(long)) == {
        "tenant": tenant.slug,
        "conversation": str(long),
        "first_call": "2026-03-09T00:00:00+00:00",
        "last_call": "2026-03-31T23:59:59+00:00",
        "calls": "5",
        "input_tokens": "50",
        "output_tokens": "5",
        "models": "'=1+1, small",
    }
    assert len(rows_of(operator.get("/operator/billing/usage.csv", MARCH))) > 5
    page = operator.get("/operator/billing/", {"tenant": tenant.slug, **MARCH}).text
    assert re.findall(r'<td class="site-number">(\d+)<', page) == ["5", "9", "90", "9"]


@pytest.mark.parametrize(
    "query", [{"first": "soon"}, {"first": "2026-03-02", "last": "2026-03-01"}, {"tenant": "\0"}]
)
def test_a_bad_period_is_explained(operator, query):
    assert 'role="alert"' in operator.get("/operator/billing/", query).text
    assert operator.get("/operator/billing/usage.csv", query).status_code == 400


@pytest.mark.usefixtures("one_day")
async def test_residency_reports_the_calls_that_were_really_made(operator, make_tenant, tools, monkeypatch):
    async def answer(request):
        return web.Response()

    monkeypatch.setattr(tally, "FLUSH_SECONDS", 600)
    tenant, outbound = make_tenant(regions=["eu"], private_hosts=["127.0.0.1"]), Outbound()
    options = {"reach": Reach.of(tenant), "headers": {}, "seconds": 20}
    async with RawTestServer(answer) as member:
        url = f"http://127.0.0.1:{member.port}/?token=hush"
        for purpose in ("member", "member", "webhook"):
            await outbound.post_json(url, {}, max_bytes=9, purpose=purpose, **options)
        with pytest.raises(OutboundError, match="approved_hosts"):
            await outbound.post_json(url.replace("127.0.0.1", "localhost"), {}, max_bytes=9, **options)
    await list_tools(tools.url, outbound=outbound, **options)
    with as_tenant(tenant.id):
        assert not HostCalls.objects.exists()
        await outbound.close()
        called(at=timezone.now())
        called(at=timezone.now(), endpoint="virginia", region="us")

    query = {"tenant": tenant.slug, "first": str(timezone.now().date())}
    rows = rows_of(operator.get("/operator/residency/report.csv", query))
    assert [(row["kind"], row["destination"], row["standing"]) for row in rows] == [
        ("model", "virginia (small)", "outside"),
        ("model", "frankfurt (small)", "allowed"),
        ("member", "127.0.0.1", "allowed"),
        ("member", "localhost", "not sent"),
        ("tool", "127.0.0.1", "allowed"),
        ("webhook", "127.0.0.1", "allowed"),
    ]
    assert rows[2]["calls"] == "2"
    assert "1 call went outside" in operator.get("/operator/residency/", query).text


@pytest.mark.usefixtures("one_day")
async def test_counts_are_written_while_running_and_outlast_a_failed_write(tenant, monkeypatch):
    def failing_once(batch, add=tally._add):
        monkeypatch.setattr(tally, "_add", add)
        raise OperationalError

    monkeypatch.setattr(tally, "FLUSH_SECONDS", 0.01)
    monkeypatch.setattr(tally, "_add", failing_once)
    counter = tally.Tally()
    for total in (1, 2):
        counter.count(tenant.id, "member", "a.example", sent=True)
        await asyncio.to_thread(until, HostCalls.objects.filter(calls=total).exists)
    await counter.close()


def test_health_shows_workers_waiting_work_stalls_and_errors(operator, tenant):
    def stream(**fields):
        id = uuid.uuid4()
        return Stream.objects.create(
            id=id, conversation=id, kind="plan", created_at=long_ago, version=1, **fields
        )

    now, long_ago, name = timezone.now(), datetime(2000, 1, 1, tzinfo=UTC), uuid.uuid4().hex
    try:
        Worker.objects.create(id=name, alive_until=now + timedelta(minutes=1))
        waiting, fine = stream(due_at=long_ago), stream(project=uuid.uuid4(), view={"stalled": False})
        stalled = stream(project=uuid.uuid4(), view={"stalled": True})
        for outcome in ("stop", "timeout", "timeout", "cancelled"):
            called(at=now, endpoint=name, outcome=outcome)
        called(at=now - timedelta(hours=2), endpoint=name, outcome="rejected")
        page = operator.get("/operator/health/")
    finally:
        # These have no events, so no engine of a later test must find them.
        Stream.objects.all().delete()
        Worker.objects.filter(id=name).delete()
    assert f'{name}</th><td class="site-number">0<' in page.text
    assert f'{name}</th><td class="site-number">4</td><td>2 timeout<' in page.text
    assert [str(each.id) in page.text for each in (waiting, stalled, fine)] == [True, True, False]


@pytest.mark.usefixtures("one_day")
def test_every_list_takes_a_fixed_number_of_queries(operator, make_tenant, make_endpoint):
    tenant = make_tenant()
    admin = signed_in("admin", tenant)
    lists = [
        "tenants/",
        "endpoints/",
        "assignments/",
        "billing/",
        "health/",
        "operators/",
        "people/",
        "audit/",
    ]
    lists += [f"residency/?tenant={tenant.slug}", f"tenants/{tenant.id}/", f"tenants/{tenant.id}/admins/"]
    pages = [(operator, f"/operator/{each}") for each in lists]
    pages += [(admin, f"/admin/{each}/") for each in ("people", "keys", "audit")]

    def grow():
        other = make_tenant()
        signed_in("admin", tenant, other)
        admin.post("/admin/people/", {"email": new_email(), "role": "admin"})
        operator.post("/operator/operators/", {"email": new_email()})
        with as_tenant(other.id):
            Assignment.objects.create(role="chat", endpoint=make_endpoint(reserved_for=other))
        with as_tenant(tenant.id):
            issue_key("server")
            called(at=timezone.now(), endpoint=other.slug)

    def queries():
        counts = {}
        for client, address in pages:
            with CaptureQueriesContext(connection) as made:
                assert client.get(address).status_code == 200
            counts[address] = len(made)
        return counts

    grow()
    few = queries()
    for _ in range(3):
        grow()
    assert queries() == few
    assert 0 < min(few.values()) <= max(few.values()) <= 14
