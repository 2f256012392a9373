"""Turns a key or a conversation token into a caller."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Literal, cast

import jwt

from tenants.access.keys import KEY_PREFIX, find_key
from tenants.problems import Unauthenticated
from tenants.sealing import derived_key
from tenants.vocabulary import KeyRole

Role = KeyRole | Literal["user", "person"]

STAFF: frozenset[Role] = frozenset({"admin", "developer"})
BACKENDS: frozenset[Role] = STAFF | {"server"}
KEYS: frozenset[Role] = BACKENDS | {"client"}
WORKERS: frozenset[Role] = BACKENDS | {"person"}
PARTICIPANTS: frozenset[Role] = WORKERS | {"user"}
ANYONE: frozenset[Role] = KEYS | PARTICIPANTS

TOKEN_LIFE = timedelta(hours=24)
PERSON_TOKEN_LIFE = timedelta(minutes=15)


@dataclass(frozen=True)
class Caller:
    tenant: int
    role: Role
    actor: str
    conversation: str | None = None
    project: str | None = None
    #: What others in a project are told of who is working.
    name: str | None = None


def issue_token(
    *, tenant: int, conversation: str, project: str | None = None, name: str | None = None
) -> str:
    return _signed(TOKEN_LIFE, tenant=tenant, sub=conversation, project=project, name=name)


def issue_person_token(*, tenant: int, name: str) -> str:
    """For someone signed in to the workspace: good for all the tenant's projects and their chats."""
    return _signed(PERSON_TOKEN_LIFE, tenant=tenant, name=name, person=True)


def _signed(life: timedelta, **claims: object) -> str:
    given = {name: value for name, value in claims.items() if value is not None}
    return jwt.encode(
        {**given, "exp": datetime.now(UTC) + life}, derived_key("conversation tokens"), algorithm="HS256"
    )


def identify(secret: str) -> Caller:
    refusal = Unauthenticated("Send a valid API key, or a conversation token that has not expired.")
    if not secret.isascii():
        raise refusal
    if secret.startswith(KEY_PREFIX):
        if (key := find_key(secret)) is None:
            raise refusal
        return Caller(key.tenant_id, cast(KeyRole, key.role), actor=f"key:{key.role}:{key.hint}")
    try:
        claims = jwt.decode(secret, derived_key("conversation tokens"), algorithms=["HS256"])
    except jwt.InvalidTokenError:
        raise refusal from None
    tenant, name = claims["tenant"], claims.get("name")
    if claims.get("person"):
        return Caller(tenant, "person", actor=f"person:{name}"[:200], name=name)
    return Caller(
        tenant, "user", actor="user", conversation=claims["sub"], project=claims.get("project"), name=name
    )
