"""Where Planloom departs from django-allauth's defaults."""

import logging
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any, cast

from allauth.account.adapter import DefaultAccountAdapter
from allauth.mfa.adapter import DefaultMFAAdapter
from django.conf import settings
from django.contrib.sessions.backends.db import SessionStore
from django.core.mail import EmailMessage
from django.http import HttpRequest
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme

from tenants.models import Person
from tenants.people.memberships import home_of
from tenants.sealing import seal, unseal

logger = logging.getLogger(__name__)

SIGNED_IN_AT = "signed_in_at"
FRESH_SECONDS = 300

_postbox = ThreadPoolExecutor(2, thread_name_prefix="mail")


class Accounts(DefaultAccountAdapter):  # type: ignore[misc]
    error_messages = DefaultAccountAdapter.error_messages | {
        "email_password_mismatch": "The email address or the password is wrong.",
        "too_many_login_attempts": "Too many failed attempts. Try again in five minutes.",
    }

    def is_safe_url(self, url: str) -> bool:
        # Every host name is allowed, so none can be trusted as a destination.
        return url.startswith("/") and url_has_allowed_host_and_scheme(url, allowed_hosts=None)

    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False

    def login(self, request: HttpRequest, user: Person) -> None:
        # Django leaves expired sessions to a scheduled job, and Planloom asks for none.
        SessionStore.clear_expired()
        super().login(request, user)
        request.session[SIGNED_IN_AT] = time.time()

    def get_login_redirect_url(self, request: HttpRequest) -> str:
        return home_of(cast(Person, request.user))

    def get_password_change_redirect_url(self, request: HttpRequest) -> str:
        return reverse("mfa_index")

    def get_reauthentication_methods(self, user: Person) -> list[dict[str, str]]:
        by_provider = {"id": "sso", "description": "Sign in again", "url": reverse("sso")}
        return super().get_reauthentication_methods(user) or [by_provider]

    def is_reauthentication_required(self, *, app: str, **details: object) -> bool:
        # Someone with neither a password nor a code has nothing to confirm with but a fresh sign-in.
        person = self.request.user
        if super().get_reauthentication_methods(person):
            return True
        return bool(time.time() - self.request.session.get(SIGNED_IN_AT, 0) > FRESH_SECONDS)

    def get_reset_password_from_key_url(self, key: str) -> str:
        person, _, token = key.partition("-")
        return f"{settings.PUBLIC_URL}{reverse('account_reset_password_from_key', args=[person, token])}"

    def send_mail(self, template_prefix: str, email: str, context: dict[str, Any]) -> None:
        # Not in the request, whose duration would tell which addresses have an account.
        _postbox.submit(_send, self.render_mail(template_prefix, email, context))


class TwoFactor(DefaultMFAAdapter):  # type: ignore[misc]
    error_messages = DefaultMFAAdapter.error_messages | {"incorrect_code": "That code is wrong, or was used."}

    def encrypt(self, text: str) -> str:
        return seal(text)

    def decrypt(self, encrypted_text: str) -> str:
        return unseal(encrypted_text)


def ways_in(request: HttpRequest) -> dict[str, object]:
    """A context processor."""
    providers: Any = settings.SOCIALACCOUNT_PROVIDERS["openid_connect"]["APPS"]
    return {"sends_mail": settings.SENDS_MAIL, "sso_name": providers[0]["name"] if providers else ""}


def _send(message: EmailMessage) -> None:
    try:
        message.send()
    except OSError as error:
        logger.error("A mail could not be sent: %r", error)
