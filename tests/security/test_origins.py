"""Which pages may use a key or token."""

import pytest

from tenants.access.origins import is_listed, parse_origin
from tests.security.wire import call, dismissal, hello
from tests.support.api import Api

SHOP, STRANGER = "https://shop.example", "https://stranger.example"


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        (" HTTPS://Shop.Example:443/ ", SHOP),
        ("http://localhost:5173", "http://localhost:5173"),
        ("https://bücher.example", "https://xn--bcher-kva.example"),
        ("http://[::1]:3000", "http://[::1]:3000"),
        ("https://*.shop.example", "https://*.shop.example"),
        ("*", "*"),
    ],
)
def test_an_origin_is_stored_as_browsers_send_it(typed, stored):
    assert parse_origin(typed) == stored


@pytest.mark.parametrize(
    "typed",
    ["", "shop.example", "null", f"{SHOP}/help", "ftp://a", "https://a@b", "https://*", "https://a:b"],
)
def test_anything_else_is_refused(typed):
    with pytest.raises(ValueError, match="is not an origin"):
        parse_origin(typed)


@pytest.mark.parametrize(
    ("origin", "allowed"),
    [
        ("https://help.shop.example", True),
        ("https://a.b.shop.example", True),
        (SHOP, False),
        ("https://notshop.example", False),
        ("http://help.shop.example", False),
        ("https://help.shop.example:8443", False),
        ("https://help.shop.example.stranger.example", False),
        ("null", False),
    ],
)
def test_a_star_stands_for_subdomains_only(origin, allowed):
    assert is_listed(origin, ["https://*.shop.example"]) is allowed


@pytest.mark.both_modes
def test_keys_and_their_tokens_work_from_the_tenants_pages_only(shop):
    printed = shop.deployment.run("key", shop.slug, "--role", "client", "--origin", f"{SHOP}/").stdout
    bare, server = shop.key("client"), shop.key("server")
    public = Api(server.url, printed.strip(), sockets=server.sockets)
    visitor, customer = public.chat(), server.chat()

    def allowed_from(api):
        def works(**origin):
            answer = call(api.url, "GET", "/api/v1/agents/team", api.secret, **origin)
            assert answer.status == 200 or (answer.status, answer.body["code"]) == (403, "origin_refused")
            return answer.status == 200

        assert works()
        return {origin for origin in (api.url, SHOP, STRANGER, "null") if works(Origin=origin)}

    for api in (public, visitor.user, customer.user):
        assert allowed_from(api) == {api.url, SHOP}
    for api in (bare, bare.chat().user, server):
        assert allowed_from(api) == {api.url}
    for chat in (visitor, customer):
        for origin in (None, chat.user.sockets, SHOP):
            with hello(chat, origin=origin) as socket:
                assert socket.next()["type"] == "snapshot"
        with hello(chat, origin=STRANGER) as socket:
            assert dismissal(socket) == ("origin_refused", 4403)


def test_only_the_api_is_readable_from_other_origins_and_never_with_cookies(deployment):
    asking = {"Origin": SHOP, "Access_Control_Request_Method": "POST"}
    preflight = call(deployment.urls[0], "OPTIONS", "/api/v1/conversations", **asking)
    assert (preflight.status, preflight.headers["Access-Control-Allow-Origin"]) == (204, "*")
    assert "Access-Control-Allow-Credentials" not in preflight.headers
    session = call(deployment.urls[0], "GET", "/workspace/session", Origin=SHOP)
    assert "Access-Control-Allow-Origin" not in session.headers
