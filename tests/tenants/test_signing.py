"""Signed requests, verified as their receiver would verify them."""

from ipaddress import ip_network

import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer
from django.test import override_settings
from standardwebhooks import Webhook, WebhookVerificationError

from tenants.outbound.guard import Outbound
from tenants.outbound.reach import Hosts, Reach
from tenants.outbound.signing import signer, signing_secret
from tests.support.deployment import Deployment

LOOPBACK = Reach(private=Hosts(networks=frozenset({ip_network("127.0.0.1")})))


async def test_only_the_bytes_that_were_sent_verify_and_only_with_the_tenants_secret():
    async def receive(request):
        received.append((await request.read(), dict(request.headers)))
        return web.Response()

    received, outbound, secret = [], Outbound(), signing_secret(1, "acme")
    async with RawTestServer(receive) as server:
        limits = {"reach": LOOPBACK, "headers": {}, "seconds": 20, "max_bytes": 100}
        await outbound.post_json(
            str(server.make_url("/")), {"task": "ä"}, sign=signer(secret, "m1"), **limits
        )
    await outbound.close()

    [(body, headers)] = received
    assert Webhook(secret).verify(body, headers) == {"task": "ä"}
    assert headers["webhook-id"] == "m1"
    with pytest.raises(WebhookVerificationError):
        Webhook(secret).verify(body + b" ", headers)
    with pytest.raises(WebhookVerificationError):
        Webhook(signing_secret(2, "other")).verify(body, headers)


def test_a_secret_is_stable_and_belongs_to_one_tenant_of_one_server():
    secret = signing_secret(1, "acme")
    assert secret.startswith("whsec_")
    assert secret == signing_secret(1, "acme")
    assert secret not in (signing_secret(2, "acme"), signing_secret(1, "other"))
    with override_settings(SECRET_KEY="another server's"):
        assert secret != signing_secret(1, "acme")


def test_the_command_prints_the_secret_and_nothing_else(tmp_path):
    deployment = Deployment(tmp_path)
    deployment.env["PLANLOOM_SECRET_KEY"] = key = "k" * 50
    deployment.apply({"tenants": [{"slug": "acme"}]})
    with override_settings(SECRET_KEY=key):
        assert deployment.run("signing_secret", "acme").stdout == signing_secret(1, "acme") + "\n"
    assert 'no tenant "nobody"' in deployment.run("signing_secret", "nobody", check=False).stderr
