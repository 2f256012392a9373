"""A plain HTTP client for a running server, which keeps cookies and follows no redirect."""

import re
from contextlib import closing
from http.client import HTTPConnection
from http.cookies import SimpleCookie
from types import SimpleNamespace
from urllib.parse import urlencode


def csrf_in(html):
    return re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', html)[1]


class Visitor:
    def __init__(self, origin, headers=None):
        self.address, self.headers, self.cookies = (
            origin.removeprefix("http://"),
            headers or {},
            SimpleCookie(),
        )

    def send(self, path, form=None, headers=None):
        headers = {
            "Cookie": "; ".join(f"{name}={cookie.value}" for name, cookie in self.cookies.items()),
            "Content-Type": "application/x-www-form-urlencoded",
            **self.headers,
            **(headers or {}),
        }
        with closing(HTTPConnection(self.address, timeout=30)) as connection:
            connection.request("POST" if form else "GET", path, form and urlencode(form), headers)
            response = connection.getresponse()
            for cookie in response.headers.get_all("Set-Cookie", []):
                self.cookies.load(cookie)
            return SimpleNamespace(status=response.status, text=response.read().decode())

    def sign_in(self, email, password):
        csrf = csrf_in(self.send("/accounts/login/").text)
        return self.send(
            "/accounts/login/", {"login": email, "password": password, "csrfmiddlewaretoken": csrf}
        )
