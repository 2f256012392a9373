"""A tenant with an admin, and a server that can send mail."""

import re

import pytest
from django.core import mail
from django.test import override_settings

from tests.support.api import until

PUBLIC = "https://plans.example"


@pytest.fixture(autouse=True)
def _quick_hashes_and_plain_http():
    hashers = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    with override_settings(PASSWORD_HASHERS=hashers, SECURE_SSL_REDIRECT=False):
        yield


@pytest.fixture
def harbour(make_tenant):
    return make_tenant()


@pytest.fixture
def admin(harbour):
    # Not at the top: pytest may load this file before Django is set up.
    from tests.support.people import signed_in

    return signed_in("admin", harbour)


@pytest.fixture
def mailing():
    """Call it to turn mail on. What it returns gives the path in the link last mailed to an address."""
    backend = "django.core.mail.backends.locmem.EmailBackend"
    settings = override_settings(SENDS_MAIL=True, PUBLIC_URL=PUBLIC, EMAIL_BACKEND=backend)

    def mailed_to(email):
        message = until(lambda: next((each for each in mail.outbox if each.to == [email]), None))
        mail.outbox.remove(message)
        (link,) = re.findall(r"https?://\S+", message.body)
        assert link.startswith(f"{PUBLIC}/accounts/")
        return link.removeprefix(PUBLIC)

    def turn_on():
        mail.outbox = []
        settings.enable()
        return mailed_to

    yield turn_on
    if hasattr(settings, "wrapped"):
        settings.disable()
