"""Turns a key or a conversation token into a caller."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Literal, cast

import jwt

from tenants.access.keys import KEY_PREFIX, find_key
from tenants.problems import Unauthenticated
from tenants.sealing import derived_key
from tenants.vocabulary import KeyRole

Role = KeyRole | Literal["user"]

STAFF: frozenset[Role] = frozenset({"admin", "developer"})
BACKENDS: frozenset[Role] = STAFF | {"server"}
KEYS: frozenset[Role] = BACKENDS | {"client"}
PARTICIPANTS: frozenset[Role] = BACKENDS | {"user"}
ANYONE: frozenset[Role] = KEYS | {"user"}

TOKEN_LIFE = timedelta(hours=24)


@dataclass(frozen=True)
class Caller:
    tenant: int
    role: Role
    actor: str
    conversation: str | None = None

    def may_enter(self, conversation: str) -> bool:
        return self.role in BACKENDS or self.conversation == conversation


def issue_token(*, tenant: int, conversation: str) -> str:
    claims = {"tenant": tenant, "sub": conversation, "exp": datetime.now(UTC) + TOKEN_LIFE}
    return jwt.encode(claims, derived_key("conversation tokens"), algorithm="HS256")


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
    return Caller(claims["tenant"], "user", actor="user", conversation=claims["sub"])
