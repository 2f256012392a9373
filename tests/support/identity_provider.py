"""An OpenID Connect provider on loopback, which signs in whoever `claims` describes."""

import json
import time
import uuid
from base64 import urlsafe_b64encode
from hashlib import sha256
from urllib.parse import parse_qs, urlsplit

import jwt

from tests.support.loopback import Handler, LoopbackServer


class IdentityProvider(LoopbackServer):
    def __init__(self):
        super().__init__(_Handler)

    def sign_in(self, client, query="", **claims):
        self.claims = {"sub": str(uuid.uuid4()), "email_verified": True, **claims}
        self.asked = parse_qs(urlsplit(client.get(f"/accounts/sso/{query}").url).query)
        return client.get("/accounts/sso/callback/", {"code": "once", "state": self.asked["state"]})


class _Handler(Handler):
    def do_GET(self):
        url = self.server.url
        places = {f"{name}_endpoint": f"{url}/{name}" for name in ("authorization", "token", "userinfo")}
        self._answer(
            self.server.claims if self.path == "/userinfo" else {"issuer": url, "jwks_uri": url, **places}
        )

    def do_POST(self):
        form = parse_qs(self.content().decode())
        challenge = (
            urlsafe_b64encode(sha256(form["code_verifier"][0].encode()).digest()).rstrip(b"=").decode()
        )
        assert [challenge] == self.server.asked["code_challenge"]
        assert form["redirect_uri"] == self.server.asked["redirect_uri"]
        claims = {**self.server.claims, "iss": self.server.url, "aud": "planloom", "exp": time.time() + 60}
        self._answer({"access_token": "token", "id_token": jwt.encode(claims, "k" * 32)})

    def _answer(self, body):
        self.answer(json.dumps(body).encode(), headers={"Content-Type": "application/json"})
