"""Managing a tenant by API, in process. Every answer is also checked against the OpenAPI document."""

import re
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone
from jsonschema import Draft202012Validator

from planloom.reference.openapi import openapi
from tenants.access.keys import issue_key
from tenants.models import AuditEntry
from tenants.scope import as_tenant
from tests.support.history import WALK, open_history

pytestmark = pytest.mark.both_modes

STORYLINES = "/agents/desk/storylines"


@pytest.fixture(scope="module")
def history():
    with open_history() as history:
        yield history


@pytest.fixture
def caller(history, tenant):
    def caller(role="admin", tenant=tenant):
        with as_tenant(tenant.id):
            headers = {"Authorization": f"Bearer {issue_key(role)}"}
        client = Client(headers=headers, **{"asgi.scope": {"state": {"runtime": history.runtime}}})

        def call(status, method, path, body=None):
            send = getattr(client, method.lower())
            answer = (
                send(f"/api/v1{path}", body, "application/json")
                if method != "GET"
                else send(f"/api/v1{path}")
            )
            assert answer.status_code == status, answer.content
            described(method, f"/api/v1{path.partition('?')[0]}", status).validate(answer.json())
            return answer.json()

        return call

    return caller


def described(method, address, status):
    document = openapi()
    (call,) = (
        methods[method.lower()]
        for path, methods in document["paths"].items()
        if re.fullmatch(re.sub("{.*?}", "[^/]+", path), address)
    )
    (content,) = call["responses"][str(status) if status < 400 else "default"]["content"].values()
    return Draft202012Validator({**content["schema"], "components": document["components"]})


@pytest.fixture
def call(caller):
    return caller()


def pages(call, path):
    found, after = [], ""
    while after is not None:
        page = call(200, "GET", f"{path}{'&' if '?' in path else '?'}limit=2&after={after}")
        found, after = found + page["results"], page["next_after"]
    return found


def test_an_agent_is_changed_only_from_the_version_that_was_read(call):
    saved = call(201, "POST", "/agents", {"slug": "desk", "kind": "guide"})
    call(422, "POST", "/agents", saved["config"])
    change = saved | {"config": saved["config"] | {"remit": "Companies."}}
    assert call(200, "PUT", "/agents/desk/config", change)["version"] == 2
    assert call(409, "PUT", "/agents/desk/config", saved)["code"] == "stale_revision"
    call(422, "PUT", "/agents/desk/config", {"version": 2, "config": {"slug": "other", "kind": "guide"}})
    assert call(200, "GET", "/agents/desk/config")["config"]["remit"] == "Companies."
    assert [each["version"] for each in pages(call, "/agents/desk/versions")] == [2, 1]
    assert call(200, "GET", "/agents/desk/versions/1") == saved
    assert AuditEntry.objects.get(action="Changed agent").actor.startswith("key:admin")


def test_a_storyline_is_drafted_published_and_withdrawn(call):
    call(201, "POST", "/agents", {"slug": "desk", "kind": "guide"})
    draft = {"slug": "intake", "start": "always", **WALK}
    broken = call(201, "POST", STORYLINES, draft | {"steps": WALK["steps"][1:]})
    refusal = call(422, "POST", f"{STORYLINES}/intake/publish", {"stamp": broken["stamp"]})
    assert refusal["faults"] == broken["faults"] != []
    mended = call(200, "PUT", f"{STORYLINES}/intake", {"stamp": broken["stamp"], "draft": draft})
    call(409, "POST", f"{STORYLINES}/intake/publish", {"stamp": broken["stamp"]})
    live = call(200, "POST", f"{STORYLINES}/intake/publish", {"stamp": mended["stamp"]})
    assert pages(call, STORYLINES) == [live]

    chat = call(201, "POST", "/conversations", {"agent": "desk"})["id"]
    (plan,) = call(200, "GET", f"/conversations/{chat}")["plans"]
    assert call(200, "GET", f"/plans/{plan['id']}")["storyline"] == "intake@1"
    edited = call(200, "PUT", f"{STORYLINES}/intake", {"stamp": live["stamp"], "draft": draft})
    call(200, "POST", f"{STORYLINES}/intake/discard", {"stamp": edited["stamp"]})
    assert call(200, "POST", f"{STORYLINES}/intake/withdraw", {"stamp": live["stamp"]})["live"] is None


def test_answering_while_paging_skips_no_approval(call, history):
    plans = [history.await_approval(history.start(), {"n": n}) for n in range(3)]
    first = call(200, "GET", "/approvals?limit=2")
    assert [each["payload"] for each in first["results"]] == [{"n": 0}, {"n": 1}]
    call(422, "POST", f"/plans/{plans[0]}/approvals/1", {})
    for status in (200, 409):
        call(status, "POST", f"/plans/{plans[0]}/approvals/1", {"accept": False})
    rest = call(200, "GET", f"/approvals?after={first['next_after']}")
    assert ([each["plan"] for each in rest["results"]], rest["next_after"]) == (plans[2:], None)


@pytest.mark.usefixtures("one_day")
def test_usage_has_a_row_for_each_day(call, history):
    history.answer(history.start(), "Hello")
    days = pages(call, f"/usage?since={timezone.now().date() - timedelta(2)}")
    assert (len(days), sum(day["calls"] for day in days), sum(day["input_tokens"] for day in days)) == (
        3,
        2,
        800,
    )
    call(422, "GET", "/usage?since=2001-01-01")


def test_every_list_pages_alike(call, history):
    projects = [call(201, "POST", "/projects", {"name": name})["id"] for name in "abcde"]
    chats = [history.start(user="ann", project=projects[0]) for _ in range(5)]
    plan = history.await_approval(history.start(), {})
    for name in "cab":
        call(200, "PUT", f"/projects/{projects[0]}/files/{name}.txt", "Text")
        call(201, "POST", "/agents", {"slug": name, "kind": "team"})
    events = call(200, "GET", f"/plans/{plan}/events")["results"]
    for path, key, expected in (
        ("/projects", "id", projects[::-1]),
        ("/conversations?user=ann", "id", chats[::-1]),
        (f"/projects/{projects[0]}/conversations", "id", chats),
        (f"/projects/{projects[0]}/files", "path", ["a.txt", "b.txt", "c.txt"]),
        ("/agents", "slug", ["a", "b", "c"]),
        (f"/plans/{plan}/events", "version", list(range(1, len(events) + 1))),
    ):
        assert [each[key] for each in pages(call, path)] == expected
    assert call(200, "GET", f"/plans/{plan}/events?after=2")["results"] == events[2:]
    for query in ("after=x", "after=2027-13-01T00:00:00Z~x", "after=%00", "limit=0", "limit=1001"):
        call(422, "GET", f"/projects?{query}")


def test_webhooks_are_managed_by_admins_alone(call, caller, make_tenant):
    wanted = {"url": "http://127.0.0.1:9/", "events": ["approval.requested"]}
    path = f"/webhooks/{call(201, 'POST', '/webhooks', wanted)['id']}"
    sent = call(202, "POST", f"{path}/test")
    assert [each["id"] for each in pages(call, f"{path}/deliveries?state=pending")] == [sent["id"]]
    developer, stranger = caller("developer"), caller(tenant=make_tenant())
    for method, address, status in (
        ("GET", path, 200),
        ("GET", f"{path}/deliveries", 200),
        ("POST", f"{path}/replay", 202),
        ("POST", f"{path}/deliveries/{sent['id']}/replay", 202),
    ):
        for who, expected in ((developer, 403), (stranger, 404), (call, status)):
            who(expected, method, address)
    assert call(200, "PUT", path, wanted | {"paused": True})["paused"]
    call(409, "POST", f"{path}/test")
    call(422, "POST", "/webhooks", {"url": "http://127.0.0.1:9/b", "events": ["plan.finished"]})
    call(200, "DELETE", path)
    assert pages(call, "/webhooks") == []
