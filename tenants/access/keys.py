"""API keys. Only a digest is stored."""

import hashlib
import secrets
import time
from collections.abc import Iterable
from functools import lru_cache

from django.db import transaction

from tenants.access.origins import parse_origin
from tenants.audit import Values, audit
from tenants.models import ApiKey
from tenants.scope import across_tenants
from tenants.vocabulary import KeyRole

KEY_PREFIX = "pl_"


def digest_of(secret: str) -> str:
    # A key or an invitation is 256 random bits, so a slow hash would add nothing but latency.
    return hashlib.sha256(secret.encode()).hexdigest()


@transaction.atomic
def issue_key(
    role: KeyRole, *, name: str = "", origins: Iterable[str] = (), actor: str = "command line"
) -> str:
    """Raises `ValueError` if one of the origins is not an origin."""
    secret = f"{KEY_PREFIX}{role}_{secrets.token_urlsafe(32)}"
    allowed = list(dict.fromkeys(map(parse_origin, origins)))
    key = ApiKey.objects.create(
        role=role, name=name, origins=allowed, digest=digest_of(secret), hint=secret[-6:]
    )
    audit(actor=actor, action="Added API key", subject=f"…{key.hint}", after=_audited(key))
    return secret


@transaction.atomic
def revoke_key(key: ApiKey, *, actor: str) -> None:
    """The tokens that it issued end with it."""
    audit(actor=actor, action="Revoked API key", subject=f"…{key.hint}", before=_audited(key))
    key.delete()


def _audited(key: ApiKey) -> Values:
    return {"name": key.name, "role": key.role, "origins": key.origins}


def find_key(secret: str) -> ApiKey | None:
    with across_tenants():
        return ApiKey.objects.filter(digest=digest_of(secret)).first()


def is_unknown_key(secret: str) -> bool:
    """By a list that is up to a second old, so that a flood of wrong keys does not cost a query each."""
    is_key = secret.isascii() and secret.startswith(KEY_PREFIX)
    return is_key and digest_of(secret) not in _digests(int(time.monotonic()))


@lru_cache(maxsize=1)
def _digests(second: int) -> frozenset[str]:
    with across_tenants():
        return frozenset(ApiKey.objects.values_list("digest", flat=True))
