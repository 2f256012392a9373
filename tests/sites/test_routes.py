"""One table of every route of the two sites, and who may use it. A route that it lacks fails."""

import re
import uuid
from datetime import UTC, datetime, timedelta

import pytest
from django.test import Client

from execution.models import Upload
from execution.upkeep import update_catalog
from planloom.sites import admin_site, operator_site
from planning.agents.config import AgentConfig
from planning.editing.agents import save_agent
from planning.editing.storylines import publish_draft
from planning.storylines import StorylineDraft
from realtime.webhooks.subscriptions import Subscription, pause, save_webhook, send_test
from tenants.access.keys import issue_key
from tenants.models import ApiKey, Endpoint, Grant, Invitation, Membership, OperatorInvitation, Person, Tenant
from tenants.scope import as_tenant
from tests.support.history import WALK, open_history
from tests.support.people import signed_in

pytestmark = pytest.mark.both_modes

NOBODY, OPERATORS, ADMINS = set(), {"operator"}, {"admin"}
EDITORS = ADMINS | {"developer"}
READERS = EDITORS | {"viewer"}
ROLES = ("analyst", "viewer", "developer", "operator", "admin")

STORYLINE = "agents/{agent}/storylines/{storyline}/"
#: Who may GET, and who may POST.
ADMIN = {
    "": (READERS, READERS),
    "jsi18n/": (READERS, NOBODY),
    "switch/": (NOBODY, READERS),
    "agents/": (READERS, EDITORS),
    "agents/{agent}/": (READERS, NOBODY),
    "agents/{agent}/saved/": (READERS, EDITORS),
    "agents/{agent}/budget/": (NOBODY, READERS),
    "agents/{agent}/preview/": (NOBODY, EDITORS),
    "agents/{agent}/versions/": (READERS, NOBODY),
    "agents/{agent}/versions/{number}/": (READERS, EDITORS),
    "agents/{agent}/storylines/": (NOBODY, EDITORS),
    STORYLINE: (READERS, NOBODY),
    f"{STORYLINE}saved/": (READERS, EDITORS),
    f"{STORYLINE}check/": (NOBODY, READERS),
    f"{STORYLINE}preview/": (NOBODY, EDITORS),
    f"{STORYLINE}publish/": (NOBODY, EDITORS),
    f"{STORYLINE}withdraw/": (NOBODY, EDITORS),
    f"{STORYLINE}discard/": (NOBODY, EDITORS),
    f"{STORYLINE}versions/": (READERS, NOBODY),
    f"{STORYLINE}versions/{{number}}/": (READERS, EDITORS),
    "conversations/": (READERS, NOBODY),
    "conversations/{conversation}/": (READERS, NOBODY),
    "conversations/{conversation}/events/{number}/": (READERS, NOBODY),
    "conversations/{conversation}/files/{file}/": (EDITORS, NOBODY),
    "plans/": (READERS, NOBODY),
    "plans/{plan}/": (READERS, NOBODY),
    "plans/{plan}/events/{number}/": (READERS, NOBODY),
    "plans/{plan}/storyline/": (NOBODY, EDITORS),
    "approvals/": (READERS, NOBODY),
    "approvals/{plan}/{number}/": (NOBODY, EDITORS),
    "usage/": (READERS, NOBODY),
    "guidance/": (READERS, NOBODY),
    "data/": (ADMINS, ADMINS),
    "data/user/": (NOBODY, ADMINS),
    "data/conversations/{conversation}/": (ADMINS, ADMINS),
    "webhooks/": (ADMINS, ADMINS),
    "webhooks/secret/": (NOBODY, ADMINS),
    "webhooks/{webhook}/": (ADMINS, ADMINS),
    "webhooks/{webhook}/test/": (NOBODY, ADMINS),
    "webhooks/{webhook}/replay/": (NOBODY, ADMINS),
    "webhooks/{webhook}/deliveries/{delivery}/": (ADMINS, ADMINS),
    "webhooks/{webhook}/delete/": (NOBODY, ADMINS),
    "keys/": (ADMINS, ADMINS),
    "keys/{key}/revoke/": (NOBODY, ADMINS),
    "people/": (ADMINS, ADMINS),
    "people/{membership}/role/": (NOBODY, ADMINS),
    "people/{membership}/remove/": (NOBODY, ADMINS),
    "people/invitations/{invitation}/withdraw/": (NOBODY, ADMINS),
    # Django answers a POST to a list as it does a GET.
    "audit/": (ADMINS, ADMINS),
}
OPERATOR = {
    "": (OPERATORS, OPERATORS),
    "jsi18n/": (OPERATORS, NOBODY),
    "tenants/": (OPERATORS, NOBODY),
    "tenants/new/": (OPERATORS, OPERATORS),
    "tenants/{tenant}/": (OPERATORS, OPERATORS),
    "tenants/{tenant}/admins/": (OPERATORS, OPERATORS),
    "tenants/invitations/{invitation}/withdraw/": (NOBODY, OPERATORS),
    "endpoints/": (OPERATORS, NOBODY),
    "endpoints/new/": (OPERATORS, OPERATORS),
    "endpoints/{endpoint}/": (OPERATORS, OPERATORS),
    "endpoints/{endpoint}/test/": (NOBODY, OPERATORS),
    "endpoints/{endpoint}/delete/": (NOBODY, OPERATORS),
    "endpoints/{endpoint}/evaluation/": (OPERATORS, OPERATORS),
    "endpoints/{endpoint}/evaluation/progress/": (OPERATORS, NOBODY),
    "endpoints/{endpoint}/evaluation/stop/": (NOBODY, OPERATORS),
    "assignments/": (OPERATORS, OPERATORS),
    "residency/": (OPERATORS, NOBODY),
    "residency/report.csv": (OPERATORS, NOBODY),
    "billing/": (OPERATORS, NOBODY),
    "billing/usage.csv": (OPERATORS, NOBODY),
    "health/": (OPERATORS, NOBODY),
    "operators/": (OPERATORS, OPERATORS),
    "operators/{person}/remove/": (NOBODY, OPERATORS),
    "operators/invitations/{operator_invitation}/withdraw/": (NOBODY, OPERATORS),
    "people/": (OPERATORS, NOBODY),
    "people/{person}/restore/": (NOBODY, OPERATORS),
    "audit/": (OPERATORS, OPERATORS),
}
TABLE = {
    f"/{site}/{route}": roles
    for site, rows in (("admin", ADMIN), ("operator", OPERATOR))
    for route, roles in rows.items()
}
#: Enough for a POST to get as far as the thing that its address names.
FORM = {"answer": "deny", "role": "viewer", "action": "export"}
EDITED = {"slug": "x", **WALK}


def fill_tenant(history, mark):
    """A tenant with one of everything, and `mark` in all of it."""
    tenant = Tenant.objects.create(slug=mark)
    endpoint = Endpoint.objects.create(name=mark, api="openai", base_url="http://127.0.0.1:1/v1", model=mark)
    person = Person.objects.create(email=f"{mark}@example.com")
    invited = {
        "email": f"{mark}@example.org",
        "digest": mark,
        "proves": False,
        "inviter": person,
        "expires_at": datetime.now(UTC) + timedelta(1),
    }
    with as_tenant(tenant.id):
        Grant.objects.create(endpoint=endpoint)
        save_agent(AgentConfig(slug=mark, kind="guide"), replacing=0, actor=mark)
        publish_draft(mark, StorylineDraft(slug=mark, **WALK), replacing="", actor=mark)
        issue_key("server", name=mark)
        conversation = history.start(user=mark)
        history.answer(conversation, f"findme {mark}")
        plan = history.await_approval(conversation, {"for": mark})
        history.runtime.wait_for(update_catalog())
        webhook = save_webhook(Subscription(url=f"http://127.0.0.1:9/{mark}"), actor=mark)
        delivery = send_test(webhook, actor=mark)
        # So that no other test's courier takes it up.
        pause(webhook.id, actor=mark)
        return {
            "row": tenant,
            "webhook": webhook.id,
            "delivery": delivery.id,
            "tenant": tenant.id,
            "endpoint": endpoint.id,
            "person": person.id,
            "agent": mark,
            "storyline": mark,
            "number": 1,
            "conversation": conversation,
            "plan": plan,
            "file": Upload.objects.create(conversation=conversation, name=mark, content=b"x").id,
            "key": ApiKey.objects.get().id,
            "membership": Membership.objects.create(person=person, role="viewer").id,
            "invitation": Invitation.objects.create(role="viewer", **invited).id,
            "operator_invitation": OperatorInvitation.objects.create(**invited).id,
        }


class World:
    def __init__(self, history):
        self.ours, self.theirs = (fill_tenant(history, f"m{uuid.uuid4().hex[:10]}") for _ in range(2))
        served = {"asgi.scope": {"state": {"runtime": history.runtime}}}
        self.clients = {
            role: signed_in(role, *([] if role == "operator" else [self.ours["row"]]), **served)
            for role in ROLES
        }

    def post(self, role, route, ids):
        if "/agents/{" in route and "versions" not in route:
            return self.clients[role].post(route.format(**ids), EDITED, content_type="application/json")
        return self.clients[role].post(route.format(**ids), FORM)


@pytest.fixture(scope="module")
def world():
    with open_history() as history:
        yield World(history)


def routes_of(patterns, prefix):
    for each in patterns:
        if hasattr(each, "url_patterns"):
            yield from routes_of(each.url_patterns, f"{prefix}{each.pattern}")
        else:
            yield re.sub("<.*?>", "{}", f"{prefix}{each.pattern}")


def test_the_table_holds_every_route():
    served = {
        *routes_of(admin_site.get_urls(), "/admin/"),
        *routes_of(operator_site.get_urls(), "/operator/"),
    }

    assert served == {re.sub("{.*?}", "{}", route) for route in TABLE}


@pytest.mark.parametrize("route", TABLE)
def test_who_may_read(world, route):
    address, readers = route.format(**world.ours), TABLE[route][0]
    query = {"tenant": world.ours["agent"]} if "residency" in route else {}
    assert Client().get(address)["Location"].startswith("/accounts/login/")
    for role in ROLES:
        status = world.clients[role].get(address, query, follow=True).status_code
        assert status in ((200,) if role in readers else (403,) if readers else (403, 405)), role


@pytest.mark.parametrize("route", [route for route, (readers, _) in TABLE.items() if "admin" in readers])
def test_no_list_drop_down_or_search_shows_another_tenant(world, route):
    for query in ({}, {"q": "findme"}, {"q": "m"}, {"q": world.theirs["conversation"]}):
        answer = world.clients["admin"].get(route.format(**world.ours), query, follow=True)
        assert world.theirs["agent"].encode() not in answer.getvalue()


def test_the_search_that_hides_another_tenant_finds_ones_own(world):
    assert world.ours["agent"] in world.clients["viewer"].get("/admin/conversations/", {"q": "findme"}).text


@pytest.mark.parametrize("route", [route for route in TABLE if route.startswith("/admin/") and "{" in route])
def test_another_tenants_things_do_not_exist(world, route):
    readers, writers = TABLE[route]
    if readers:
        assert world.clients["admin"].get(route.format(**world.theirs)).status_code == 404
    if writers:
        assert world.post("admin", route, world.theirs).status_code == 404


@pytest.mark.parametrize("site", ["admin", "operator"])
@pytest.mark.parametrize("view", ["autocomplete/", "search/", "login/", "tenants/person/", "r/1/1/"])
def test_djangos_own_views_are_not_served(world, site, view):
    query = {"app_label": "tenants", "model_name": "membership", "field_name": "person", "s": "m"}

    assert world.clients[site].get(f"/{site}/{view}", query).status_code == 404


ASKED = "q page from turn since until first last days before user agent tenant only p o actor__regex"
ODD = ["a\0", "(", "9" * 30, "-1", "0001-01-01", "9999-12-31", "x" * 3000]


@pytest.mark.parametrize("route", [route for route, (readers, _) in TABLE.items() if readers])
def test_no_odd_address_is_a_server_error(world, route):
    client = world.clients["admin" if route.startswith("/admin/") else "operator"]
    # A form that refuses one value uses none, and Django's list stops at the first that it does not know.
    for names in (ASKED.split(), ["q"], ["since", "until", "first", "last"], ["actor__regex"]):
        for value in ODD if len(names) > 1 else ODD[:2]:
            answer = client.get(route.format(**world.ours), dict.fromkeys(names, value))
            assert answer.status_code < 500, (names, value, answer.getvalue())


# Last, since these posts change things.
@pytest.mark.parametrize("route", TABLE)
def test_who_may_write(world, route):
    writers = TABLE[route][1]
    assert Client().post(route.format(**world.ours))["Location"].startswith("/accounts/login/")
    for role in ROLES:
        status = world.post(role, route, world.ours).status_code
        if role in writers:
            assert status in (200, 302, 400, 404, 409, 422), role
        else:
            assert status in ((403,) if writers else (403, 405)), role
