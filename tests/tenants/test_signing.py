"""Signed requests, verified as their receiver would verify them."""

from datetime import timedelta
from io import StringIO
from ipaddress import ip_network

import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer
from django.core.management import CommandError, call_command
from django.test import override_settings
from standardwebhooks import Webhook, WebhookVerificationError

from tenants.models import AuditEntry, Tenant
from tenants.outbound.guard import Outbound
from tenants.outbound.reach import Hosts, Reach
from tenants.outbound.signing import NoSigningSecret, rotate_signing_secret, signer, signing_secret

LOOPBACK = Reach(private=Hosts(networks=frozenset({ip_network("127.0.0.1")})))


async def test_only_the_bytes_that_were_sent_verify_and_only_with_the_tenants_secret(make_tenant):
    async def receive(request):
        received.append((await request.read(), dict(request.headers)))
        return web.Response()

    tenant = make_tenant()
    received, outbound, secret = [], Outbound(), signing_secret(tenant)
    async with RawTestServer(receive) as server:
        limits = {"reach": LOOPBACK, "headers": {}, "seconds": 20, "max_bytes": 100}
        await outbound.post_json(
            str(server.make_url("/")), {"task": "ä"}, sign=signer(tenant, "m1"), **limits
        )
    await outbound.close()

    [(body, headers)] = received
    assert Webhook(secret).verify(body, headers) == {"task": "ä"}
    assert headers["webhook-id"] == "m1"
    with pytest.raises(WebhookVerificationError):
        Webhook(secret).verify(body + b" ", headers)
    with pytest.raises(WebhookVerificationError):
        Webhook(signing_secret(make_tenant())).verify(body, headers)


def verifies(secret, tenant):
    try:
        return Webhook(secret).verify(b"{}", dict(signer(tenant, "m1")(b"{}"))) == {}
    except WebhookVerificationError:
        return False


def test_after_a_rotation_both_secrets_verify_until_the_overlap_ends(tenant):
    old, new = signing_secret(tenant), rotate_signing_secret(tenant, actor="test")
    tenant = Tenant.objects.get(id=tenant.id)
    assert old != new
    assert (verifies(old, tenant), verifies(new, tenant)) == (True, True)
    tenant.old_signing_secret_until -= timedelta(hours=24)
    assert (verifies(old, tenant), verifies(new, tenant)) == (False, True)


def test_a_secret_that_the_server_can_no_longer_read_can_be_replaced(tenant):
    with override_settings(SECRET_KEY="another server's"):
        with pytest.raises(NoSigningSecret, match="--rotate"):
            signer(tenant, "m1")
        assert verifies(rotate_signing_secret(tenant, actor="test"), tenant)


def test_the_command_prints_the_secret_and_nothing_else_and_can_end_it_at_once(tenant):
    def printed(*arguments):
        call_command("signing_secret", *arguments, stdout=(out := StringIO()))
        return out.getvalue().removesuffix("\n")

    assert (old := printed(tenant.slug)) == signing_secret(tenant)
    new = printed(tenant.slug, "--rotate", "--overlap", "0")
    tenant.refresh_from_db()
    assert (verifies(old, tenant), verifies(new, tenant)) == (False, True)
    assert list(AuditEntry.objects.order_by("id").values_list("actor", "action")) == [
        ("command:signing_secret", "Viewed signing secret"),
        ("command:signing_secret", "Rotated signing secret"),
    ]
    with pytest.raises(CommandError, match='no tenant "nobody"'):
        printed("nobody")
