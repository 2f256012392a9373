"""API keys. Only a digest is stored."""

import hashlib
import secrets

from tenants.models import ApiKey
from tenants.scope import across_tenants
from tenants.vocabulary import KeyRole

KEY_PREFIX = "pl_"


def _digest(secret: str) -> str:
    # A key is 256 random bits, so a slow hash would add nothing but latency.
    return hashlib.sha256(secret.encode()).hexdigest()


def issue_key(role: KeyRole) -> str:
    secret = f"{KEY_PREFIX}{role}_{secrets.token_urlsafe(32)}"
    ApiKey.objects.create(role=role, digest=_digest(secret), hint=secret[-6:])
    return secret


def find_key(secret: str) -> ApiKey | None:
    with across_tenants():
        return ApiKey.objects.filter(digest=_digest(secret)).first()
