"""A token that renews itself, and how long a stolen one could."""

import time
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.deployment import sql
from tests.support.tokens import claims_of, expiring

HOUR = 3600


def renew(chat, token, status=200):
    return replace(chat.user, secret=token).expect(status, "POST", f"/conversations/{chat.id}/token")


def age(shop, **span):
    started = (datetime.now(UTC) - timedelta(**span)).replace(tzinfo=None).isoformat(" ")
    sql(shop.deployment, "UPDATE execution_stream SET created_at = %s WHERE tenant_id = %s", started, shop.id)


def test_a_visitor_renews_until_a_week_after_the_start(shop):
    chat = shop.key("client").chat()
    token = renew(chat, expiring(chat.user.secret, 60))["token"]
    assert claims_of(token) == {
        **claims_of(chat.user.secret),
        "exp": pytest.approx(time.time() + 24 * HOUR, abs=60),
    }

    age(shop, days=6, hours=23)
    token = renew(chat, token)["token"]
    assert claims_of(token)["exp"] == pytest.approx(time.time() + HOUR, abs=60)
    age(shop, days=7)
    assert renew(chat, token, 401)["code"] == "token_expired"


def test_no_other_token_renews_itself(shop):
    key = shop.key("client")
    visitor, stranger, user = key.chat(), key.chat(), shop.key("server").chat()
    assert renew(visitor, expiring(visitor.user.secret, -1), 401)["code"] == "token_expired"
    renew(visitor, stranger.user.secret, 404)
    assert "server that issued this token" in renew(user, user.user.secret, 403)["detail"]
