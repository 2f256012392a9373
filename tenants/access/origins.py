"""The web pages that a key or token may be used from."""

import re
from collections.abc import Collection

from django.conf import settings
from yarl import URL

ANY_ORIGIN = "*"
HOST = re.compile(r"(\*\.)?[a-z0-9_-]+(\.[a-z0-9_-]+)*|[0-9a-f:]+")


def parse_origin(text: str) -> str:
    """Return an origin as a browser would send it, or raise `ValueError`."""
    if (text := text.strip()) == ANY_ORIGIN:
        return text
    try:
        url = URL(text)
        bare = url.path in ("", "/") and not (url.user or url.password or url.query_string or url.fragment)
        if url.scheme in ("http", "https") and bare and HOST.fullmatch(url.raw_host or ""):
            return f"{url.scheme}://{url.host_port_subcomponent}"
    except ValueError:
        pass
    raise ValueError(
        f"{text[:100]!r} is not an origin. Write a scheme and a host with no path, "
        "like https://shop.example or https://*.shop.example, or * for any"
    )


def is_own(origin: str, host: str) -> bool:
    """Whether a page is one of this server's. The scheme is left out, since a proxy may hide it."""
    return origin.partition("://")[2] == host.lower() != "" or origin in settings.CSRF_TRUSTED_ORIGINS


def is_listed(origin: str, allowed: Collection[str]) -> bool:
    return ANY_ORIGIN in allowed or origin in allowed or any(_is_under(origin, each) for each in allowed)


def _is_under(origin: str, pattern: str) -> bool:
    scheme, star, domain = pattern.partition("*")
    return bool(star) and origin.startswith(scheme) and origin.endswith(domain)
