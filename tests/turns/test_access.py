"""Who may make which call, and how bad input is refused."""

import re
import uuid
from dataclasses import replace

import pytest

from tests.support.team import draft, script, step

pytestmark = pytest.mark.both_modes

ROLES = ("admin", "developer", "server", "client", "token", "other token", "other tenant")
ROUTES = {
    "GET /agents/{slug}": (200, 200, 200, 200, 200, 200, 200),
    "GET /agents/{slug}/budget": (200, 200, 403, 403, 403, 403, 200),
    "POST /agents/{slug}/budget": (200, 200, 403, 403, 403, 403, 200),
    "GET /conversations": (200, 200, 200, 403, 403, 403, 200),
    "POST /conversations": (201, 201, 201, 201, 403, 403, 201),
    "GET /conversations/{id}": (200, 200, 200, 404, 200, 404, 404),
    "POST /conversations/{id}/token": (200, 200, 200, 404, 403, 404, 404),
    "POST /conversations/{id}/messages": (202, 202, 202, 404, 202, 404, 404),
    "POST /conversations/{id}/cancel": (200, 200, 200, 404, 200, 404, 404),
    "POST /conversations/{id}/plans": (201, 201, 403, 404, 403, 404, 404),
    "POST /conversations/{id}/cards/{card}": (404, 404, 404, 404, 404, 404, 404),
    "POST /conversations/{id}/storylines/{slug}": (404, 404, 404, 404, 403, 404, 404),
    "POST /conversations/{id}/files": (201, 201, 201, 404, 201, 404, 404),
    "GET /conversations/{id}/files/{file}": (200, 200, 200, 404, 200, 404, 404),
    "GET /conversations/{id}/events": (200, 200, 403, 404, 403, 404, 404),
    "GET /plans/{id}": (200, 200, 200, 404, 200, 404, 404),
    "GET /plans/{id}/events": (200, 200, 403, 404, 403, 404, 404),
    "POST /plans/{id}/cancel": (409, 409, 409, 404, 409, 404, 404),
    "POST /plans/{id}/resume": (409, 409, 409, 404, 409, 404, 404),
    "POST /plans/{id}/verdict": (409, 409, 409, 404, 409, 404, 404),
    "PUT /plans/{id}/notes": (409, 409, 409, 404, 409, 404, 404),
    "GET /projects": (200, 200, 200, 403, 403, 403, 200),
    "POST /projects": (201, 201, 201, 403, 403, 403, 201),
    "GET /projects/{id}/conversations": (200, 200, 200, 404, 403, 404, 404),
    "POST /projects/{id}/cells": (201, 201, 201, 404, 201, 404, 404),
    "POST /conversations/{id}/ag-ui": (200, 200, 200, 404, 200, 404, 404),
    "POST /agents/{slug}/ag-ui": (200, 200, 200, 403, 403, 403, 200),
    "GET /agents": (200, 200, 403, 403, 403, 403, 200),
    "GET /agents/{slug}/config": (200, 200, 403, 403, 403, 403, 200),
    "GET /agents/{slug}/versions": (200, 200, 403, 403, 403, 403, 200),
    "GET /agents/{slug}/versions/{number}": (200, 200, 403, 403, 403, 403, 200),
    "GET /agents/{slug}/storylines": (200, 200, 403, 403, 403, 403, 200),
    "GET /agents/{slug}/storylines/{storyline}": (200, 200, 403, 403, 403, 403, 200),
    "GET /approvals": (200, 200, 403, 403, 403, 403, 200),
    "GET /usage": (200, 200, 403, 403, 403, 403, 200),
    "GET /webhooks": (200, 403, 403, 403, 403, 403, 200),
    "GET /retention": (200, 403, 403, 403, 403, 403, 200),
    "POST /conversations/{id}/export": (200, 403, 403, 404, 403, 404, 404),
    "POST /conversations/{id}/erase": (200, 403, 403, 404, 403, 404, 404),
    # An empty body gets those who may as far as a 422, and changes nothing in the shared tenant.
    "POST /plans/{id}/approvals/{number}": (422, 422, 403, 404, 403, 404, 404),
    **dict.fromkeys(
        (
            "POST /agents",
            "PUT /agents/{slug}/config",
            "POST /agents/{slug}/storylines",
            "PUT /agents/{slug}/storylines/{storyline}",
            *(
                f"POST /agents/{{slug}}/storylines/{{storyline}}/{verb}"
                for verb in ("publish", "withdraw", "discard")
            ),
        ),
        (422, 422, 403, 403, 403, 403, 422),
    ),
    **dict.fromkeys(
        ("POST /webhooks", "PUT /retention", "POST /users/export", "POST /users/erase"),
        (422, 403, 403, 403, 403, 403, 422),
    ),
    "GET /webhooks/{id}": (200, 403, 403, 403, 403, 403, 404),
    "PUT /webhooks/{id}": (422, 403, 403, 403, 403, 403, 404),
    "DELETE /webhooks/{id}": (200, 403, 403, 403, 403, 403, 404),
    "GET /webhooks/{id}/deliveries": (200, 403, 403, 403, 403, 403, 404),
    "POST /webhooks/{id}/test": (202, 403, 403, 403, 403, 403, 404),
    "POST /webhooks/{id}/replay": (202, 403, 403, 403, 403, 403, 404),
    "POST /webhooks/{id}/deliveries/{delivery}/replay": (202, 403, 403, 403, 403, 403, 404),
    **dict.fromkeys(
        (
            "GET /projects/{id}",
            "GET /projects/{id}/files",
            "GET /projects/{id}/files/{path}",
            "PUT /projects/{id}/files/{path}",
            "DELETE /projects/{id}/files/{path}",
            "GET /projects/{id}/notebook",
            "PUT /projects/{id}/notebook",
            "PATCH /projects/{id}/cells/{cell}",
            "DELETE /projects/{id}/cells/{cell}",
            "POST /projects/{id}/run",
            "POST /projects/{id}/interrupt",
            "POST /projects/{id}/restart",
            "GET /projects/{id}/outputs/{run}",
        ),
        (200, 200, 200, 404, 200, 404, 404),
    ),
}
BODIES = {
    "conversations": {"agent": "team"},
    "messages": {"text": "Hi"},
    "plans": draft(step("a")),
    "files": b"{}",
    "verdict": {"verdict": "execute", "revision": 1},
    "notes": {"step": "a", "text": "", "revision": 1},
    "projects": {"name": "A project"},
    "notebook": {"nbformat": 4, "nbformat_minor": 5, "metadata": {}, "cells": []},
    "{cell}": {"source": "New"},
    "run": {"scope": "all"},
    "ag-ui": {"threadId": "t", "runId": "r", "messages": []},
}


@pytest.fixture(scope="module")
def keys(deployment):
    keys = {role: deployment.api("acme", role) for role in ROLES[:4]}
    return {**keys, "other tenant": deployment.api("backed", "admin")}


@pytest.mark.parametrize("route", ROUTES)
def test_each_role_gets_its_status(keys, api, model, service, route):
    model.script = script("small_talk", quick="Hello")
    project = api.expect(201, "POST", "/projects", BODIES["projects"])["id"]
    chat = api.chat(project=project)
    ids = {"plans": chat.submit(step("a"))["id"], "projects": project}
    chat.replies()
    method, template = route.split()
    body = None if method == "GET" else BODIES.get(template.rpartition("/")[2], {})

    def status_for(caller):
        names = {"id": ids.get(template.split("/")[1], chat.id), "slug": "team", "card": "card-1", "run": "1"}
        names |= {"number": 1, "storyline": "intake"}
        if template.startswith("/agents/{slug}/storylines"):
            names["slug"] = "desk"
        if template.endswith("{id}/erase") and caller is keys["admin"]:
            names["id"] = api.chat().id
        if template.startswith("/webhooks/"):
            admin = keys["admin"]
            names["id"] = admin.expect(201, "POST", "/webhooks", {"url": f"{api.url}/nowhere"})["id"]
            names["delivery"] = admin.expect(202, "POST", f"/webhooks/{names['id']}/test")["id"]
            status = caller.call(method, template.format(**names), body).status
            admin.call("DELETE", f"/webhooks/{names['id']}")
            return status
        if "{file}" in template:
            names["file"] = chat.upload("a.txt", b"Text")
        if "{path}" in template:
            names["path"] = api.expect(200, "PUT", f"/projects/{project}/files/a.txt", b"Text")["path"]
        if "{cell}" in template:
            names["cell"] = api.expect(201, "POST", f"/projects/{project}/cells", {})["id"]
        return caller.call(method, f"{template.format(**names)}?user=u&name=n", body).status

    callers = {**keys, "token": chat.user, "other token": api.chat().user}
    statuses = tuple(status_for(callers[role]) for role in ROLES)
    assert statuses == ROUTES[route]
    for secret in ("", "pl_admin_wrong", chat.user.secret[:-3]):
        assert status_for(replace(chat.user, secret=secret)) == 401
    chat.replies(
        1 + statuses.count(202) * template.count("/messages") + statuses.count(201) * template.count("/plans")
    )


def test_the_table_covers_every_call_in_the_schema(api):
    schema = api.expect(200, "GET", "/openapi.json")
    calls = {
        f"{method.upper()} {path[7:]}" for path, methods in schema["paths"].items() for method in methods
    }
    assert calls == set(ROUTES)
    assert set(re.findall(r"#/components/schemas/([\w-]+)", str(schema))) <= set(
        schema["components"]["schemas"]
    )


def test_someone_elses_looks_the_same_as_nobodys(keys, chat):
    foreign, absent = (
        keys["other tenant"].call("GET", f"/conversations/{id}") for id in (chat.id, uuid.uuid4())
    )
    assert foreign.body == absent.body
    assert foreign.headers["Content-Type"] == "application/problem+json"


@pytest.mark.parametrize("claim", [{"user": "ann"}, {"context": {"vip": True}}, {"project": "p"}])
def test_a_client_key_starts_only_anonymous_conversations(keys, claim):
    keys["client"].expect(403, "POST", "/conversations", {"agent": "team", **claim})


def test_a_returning_user_finds_their_conversations_in_their_own_tenant_only(keys):
    user = uuid.uuid4().hex
    first, second = (keys["server"].chat(user=user) for _ in range(2))
    found = keys["server"].expect(200, "GET", f"/conversations?user={user}")["results"]
    assert [each["id"] for each in found] == [second.id, first.id]
    assert keys["other tenant"].expect(200, "GET", f"/conversations?user={user}")["results"] == []
    token = keys["server"].expect(200, "POST", f"/conversations/{first.id}/token")["token"]
    replace(first.user, secret=token).expect(200, "GET", f"/conversations/{first.id}")


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ({"text": "a\x00b"}, 422, "U+0000"),
        ({"text": "a\ud800"}, 422, "not text"),
        ({"text": "ok", "client_id": "\x00"}, 422, "client_id"),
        ({"text": "ok", "\ud800": 1}, 422, "surrogate"),
        ({"text": " \n"}, 422, "empty"),
        ({"txt": "typo"}, 422, "txt: This key is not known"),
        ([], 422, "object"),
        ({"text": "x" * 16_001}, 413, "16,000"),
        ({"text": "x" * 1_000_001}, 413, "1,000,000"),
        (b'{"text": ', 400, "not valid JSON"),
        (b"\xff\xfe\xfd", 400, "not valid JSON"),
        (b"[" * 100_000, 400, "nested too deeply"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_bad_message_is_refused_with_its_cause_and_stores_nothing(chat, body, status, cause):
    assert cause in chat.user.expect(status, "POST", f"/conversations/{chat.id}/messages", body)["detail"]
    assert chat.state()["messages"] == []


@pytest.mark.parametrize("value", [6.02e23, 10**20, ["a list"], "x" * 2001])
def test_a_fact_that_cannot_be_kept_exactly_is_refused(api, value):
    problem = api.expect(422, "POST", "/conversations", {"agent": "team", "context": {"n": value}})
    assert [fault["place"] for fault in problem["faults"]] == ["context.n"]


def test_a_chunked_body_is_read(api):
    assert api.call("POST", "/conversations", iter([b'{"agent": ', b'"team"}'])).status == 201


def test_unknown_addresses_and_methods_are_problems_too(api):
    assert api.expect(404, "GET", "/plans/not-an-id")["code"] == "not_found"
    assert api.expect(405, "DELETE", "/conversations")["code"] == "method_not_allowed"
