"""Access that ends while it is in use."""

import time
from dataclasses import replace

import pytest
from django.conf import settings
from django.db import connection
from django.test import override_settings
from django.test.utils import CaptureQueriesContext

from tenants.access import standing
from tenants.access.callers import identify, issue_person_token, issue_token
from tenants.access.keys import issue_key
from tenants.access.refusals import Revoked, Suspended
from tenants.access.standing import TRUSTED_SECONDS, Issuer
from tenants.models import Person, Tenant
from tenants.people.credentials import reset_password
from tenants.people.enrolling import Newcomer, enrol
from tenants.problems import Unauthenticated
from tests.security.wire import dismissal, hello
from tests.support.api import until
from tests.support.deployment import sql
from tests.support.tokens import expiring

pytestmark = pytest.mark.both_modes


def test_revoking_a_key_ends_it_its_tokens_and_their_sockets_and_no_others(shop):
    leaked, kept = shop.key(), shop.key()
    chat, other = leaked.chat(), kept.chat()
    with chat.listen() as by_token, hello(chat, leaked.secret) as by_key, other.listen() as spared:
        assert by_key.next()["type"] == "snapshot"
        listing = shop.deployment.run("key", shop.slug, "--list").stdout
        shop.deployment.run("key", shop.slug, "--revoke", listing.split()[0])
        time.sleep(TRUSTED_SECONDS)
        assert leaked.expect(401, "GET", "/agents/team")["code"] == "unauthenticated"
        assert chat.user.expect(401, "GET", "/agents/team")["code"] == "revoked"
        assert dismissal(by_token) == dismissal(by_key) == ("revoked", 4401)
        spared.send(type="message", text="Still here")
        assert spared.next_of("message")["message"]["text"] == "Still here"
    with hello(chat, kept.expect(200, "POST", f"/conversations/{chat.id}/token")["token"]) as renewed:
        assert renewed.next()["type"] == "snapshot"


def test_a_suspended_tenant_is_refused_until_it_is_reinstated(shop):
    chat = shop.key().chat()
    with chat.listen() as socket:
        shop.set(suspended=True)
        assert dismissal(socket) == ("suspended", 4403)
    time.sleep(TRUSTED_SECONDS)
    for caller in (chat.staff, chat.user):
        assert caller.expect(403, "GET", f"/conversations/{chat.id}")["code"] == "suspended"
    with hello(chat) as socket:
        assert dismissal(socket) == ("suspended", 4403)
    shop.set(suspended=False)
    until(lambda: chat.user.call("GET", f"/conversations/{chat.id}").status == 200)


def test_a_socket_ends_with_its_token(shop):
    chat = shop.key().chat()
    brief = expiring(chat.user.secret, 5)
    with hello(chat, brief) as socket:
        assert socket.next()["type"] == "snapshot"
        assert dismissal(socket) == ("token_expired", 4401)
    until(
        lambda: (
            replace(chat.user, secret=brief).call("GET", "/agents/team").body.get("code") == "token_expired"
        )
    )


def test_removing_a_person_closes_the_sockets_of_their_chats(shop):
    deployment, api = shop.deployment, shop.key()
    deployment.run("person", shop.slug, email := f"ada@{shop.slug}.example")
    [(id, password)] = sql(deployment, "SELECT id, password FROM tenants_person WHERE email = %s", email)
    issuer = Issuer.of_person(shop.id, Person(id=id, password=password))
    person = replace(api, secret=issue_person_token(issuer, name="Ada"))
    chat = api.chat(project=person.expect(201, "POST", "/projects", {"name": "Sales"})["id"])
    with hello(chat, person.expect(200, "POST", f"/conversations/{chat.id}/token")["token"]) as socket:
        assert socket.next()["type"] == "snapshot"
        sql(deployment, "DELETE FROM tenants_membership WHERE person_id = %s", id)
        assert dismissal(socket) == ("revoked", 4401)
    until(lambda: person.call("GET", "/projects").status == 401)


@pytest.mark.parametrize("change", ["password", "role"])
def test_a_new_password_or_a_lesser_role_ends_a_persons_tokens(tenant, change):
    email = f"ada@{tenant.slug}.example"
    person = enrol(Newcomer(email=email), actor="test").person
    token = issue_token(Issuer.of_person(tenant.id, person), conversation="c")
    assert identify(token).conversation == "c"
    if change == "password":
        reset_password(person, actor="test")
    else:
        enrol(Newcomer(email=email, role="viewer"), actor="test")
    with pytest.raises(Revoked):
        identify(token)


def test_a_known_caller_costs_no_query_and_an_idle_one_is_forgotten(tenant, monkeypatch):
    monkeypatch.setattr(standing, "TRUSTED_SECONDS", 600)
    issuer = identify(key := issue_key("server")).issuer
    Tenant.objects.filter(id=tenant.id).update(suspended=True)
    with CaptureQueriesContext(connection) as queries:
        assert identify(key).issuer == identify(issue_token(issuer, conversation="c")).issuer
    assert len(queries) == 0
    assert standing.refresh([])[issuer].suspended
    with pytest.raises(Suspended):
        identify(key)
    monkeypatch.setattr(standing, "KEPT_SECONDS", -1)
    assert standing.refresh([]) == {}


def test_a_token_outlives_a_new_server_secret_only_while_the_old_one_is_listed(tenant):
    token = issue_token(identify(issue_key("server")).issuer, conversation="c")
    with override_settings(SECRET_KEY_FALLBACKS=[settings.SECRET_KEY], SECRET_KEY="new" * 20):
        assert identify(token).tenant == tenant.id
    with override_settings(SECRET_KEY="new" * 20), pytest.raises(Unauthenticated):
        identify(token)
