"""Where Planloom departs from django-allauth's defaults."""

from allauth.account.adapter import DefaultAccountAdapter
from django.contrib.sessions.backends.db import SessionStore
from django.http import HttpRequest
from django.utils.http import url_has_allowed_host_and_scheme

from tenants.models import Person


class Accounts(DefaultAccountAdapter):  # type: ignore[misc]
    error_messages = DefaultAccountAdapter.error_messages | {
        "email_password_mismatch": "The email address or the password is wrong.",
        "too_many_login_attempts": "Too many failed attempts. Try again in five minutes.",
    }

    def is_safe_url(self, url: str) -> bool:
        # Every host name is allowed, so none can be trusted as a destination.
        return url.startswith("/") and url_has_allowed_host_and_scheme(url, allowed_hosts=None)

    def login(self, request: HttpRequest, user: Person) -> None:
        # Django leaves expired sessions to a scheduled job, and Planloom asks for none.
        SessionStore.clear_expired()
        super().login(request, user)
