"""Visitors of the account pages, in process, and the forms that they fill in."""

import html
import re
import uuid
from html.parser import HTMLParser
from itertools import count

from django.test import Client

PASSWORD, ANOTHER = "weft and warp, 1804", "a shuttle flies at dawn"
_addresses = count(1)


def new_email():
    return f"person-{uuid.uuid4().hex[:8]}@harbour.example"


def visitor(**options):
    """Attempts are also counted by address, so each visitor has its own."""
    return Client(REMOTE_ADDR=f"2001:db8:{next(_addresses):x}::1", **options)


def sign_in(email, password):
    client = visitor()
    client.landed = client.post("/accounts/login/", {"login": email, "password": password}).get("Location")
    return client


def is_signed_in(client):
    return client.get("/accounts/").status_code == 200


def choosing(password):
    return {"password1": password, "password2": password}


def shown_once(response):
    return html.unescape(re.search(r'<code id="secret">(.*?)</code>', response.text)[1])


class _Controls(HTMLParser):
    def __init__(self):
        super().__init__()
        self.values, self.open = {}, None

    def handle_starttag(self, tag, attributes):
        found = dict(attributes)
        if tag == "input" and "name" in found and (found["type"] != "checkbox" or "checked" in found):
            self.values.setdefault(found["name"], []).append(found.get("value", "on" * ("checked" in found)))
        elif tag in ("select", "textarea"):
            self.open = found["name"]
        elif tag == "option" and ("selected" in found or self.open not in self.values):
            self.values[self.open] = [found["value"]]

    def handle_data(self, data):
        if self.open and self.lasttag == "textarea":
            self.values[self.open], self.open = [data], None


def form_in(response):
    """What a browser would send from the page as it stands."""
    controls = _Controls()
    controls.feed(response.text)
    return controls.values
