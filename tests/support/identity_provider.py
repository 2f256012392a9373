"""An OpenID Connect provider on loopback, which signs in whoever `claims` describes."""

import json
import threading
import time
import uuid
from base64 import urlsafe_b64encode
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit

import jwt


class IdentityProvider(HTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()

    def sign_in(self, client, query="", **claims):
        self.claims = {"sub": str(uuid.uuid4()), "email_verified": True, **claims}
        self.asked = parse_qs(urlsplit(client.get(f"/accounts/sso/{query}").url).query)
        return client.get("/accounts/sso/callback/", {"code": "once", "state": self.asked["state"]})


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = self.server.url
        places = {f"{name}_endpoint": f"{url}/{name}" for name in ("authorization", "token", "userinfo")}
        self.answer(
            self.server.claims if self.path == "/userinfo" else {"issuer": url, "jwks_uri": url, **places}
        )

    def do_POST(self):
        form = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
        challenge = (
            urlsafe_b64encode(sha256(form["code_verifier"][0].encode()).digest()).rstrip(b"=").decode()
        )
        assert [challenge] == self.server.asked["code_challenge"]
        assert form["redirect_uri"] == self.server.asked["redirect_uri"]
        claims = {**self.server.claims, "iss": self.server.url, "aud": "planloom", "exp": time.time() + 60}
        self.answer({"access_token": "token", "id_token": jwt.encode(claims, "k" * 32)})

    def answer(self, body):
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *details):
        pass
