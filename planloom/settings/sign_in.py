"""Reads the settings for the public address, mail and single sign-on from the environment."""

from typing import Any
from urllib.parse import urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured

from planloom.settings.environment import text

MAIL_PORTS = {"smtp": 25, "smtp+tls": 587, "smtp+ssl": 465}


def public_url() -> str:
    url = text("PLANLOOM_PUBLIC_URL").rstrip("/").lower()
    parts = urlsplit(url)
    if url and (parts.scheme not in ("http", "https") or url != f"{parts.scheme}://{parts.netloc}"):
        raise ImproperlyConfigured(
            "PLANLOOM_PUBLIC_URL must be a scheme and a host, like https://plans.example."
        )
    for name in ("PLANLOOM_MAIL_URL", "PLANLOOM_OIDC_URL"):
        if text(name) and not url:
            raise ImproperlyConfigured(f"{name} needs PLANLOOM_PUBLIC_URL, from which its links are built.")
    return url


def mail_settings() -> dict[str, Any]:
    if not (url := text("PLANLOOM_MAIL_URL")):
        return {}
    parts = urlsplit(url)
    if parts.scheme not in MAIL_PORTS or not parts.hostname:
        raise ImproperlyConfigured(
            "PLANLOOM_MAIL_URL must start with smtp://, smtp+tls:// or smtp+ssl://, and name a host."
        )
    found = environ.Env.email_url_config(url)
    return {
        **found,
        "EMAIL_PORT": found["EMAIL_PORT"] or MAIL_PORTS[parts.scheme],
        "EMAIL_TIMEOUT": 10,
        "DEFAULT_FROM_EMAIL": text("PLANLOOM_MAIL_FROM")
        or f"Planloom <planloom@{urlsplit(public_url()).hostname}>",
    }


def oidc_providers() -> dict[str, dict[str, Any]]:
    apps = []
    if issuer := text("PLANLOOM_OIDC_URL"):
        if not (client := text("PLANLOOM_OIDC_CLIENT_ID")):
            raise ImproperlyConfigured("PLANLOOM_OIDC_URL needs PLANLOOM_OIDC_CLIENT_ID.")
        apps.append(
            {
                "provider_id": "sso",
                "name": text("PLANLOOM_OIDC_NAME", "single sign-on"),
                "client_id": client,
                "secret": text("PLANLOOM_OIDC_CLIENT_SECRET"),
                "settings": {"server_url": issuer.rstrip("/"), "oauth_pkce_enabled": True},
            }
        )
    return {"openid_connect": {"provider_class": "tenants.people.sso.Provider", "APPS": apps}}
