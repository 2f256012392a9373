"""Turns a key or a token into a caller."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any, Literal

import jwt

from tenants.access.keys import KEY_PREFIX
from tenants.access.refusals import Revoked, Suspended, TokenExpired
from tenants.access.standing import Issuer, Standing, issuer_of_key, standing_of
from tenants.problems import Forbidden, Unauthenticated
from tenants.sealing import derived_keys
from tenants.vocabulary import KeyRole

Role = KeyRole | Literal["user", "person"]

ADMIN: frozenset[Role] = frozenset({"admin"})
STAFF: frozenset[Role] = ADMIN | {"developer"}
BACKENDS: frozenset[Role] = STAFF | {"server"}
KEYS: frozenset[Role] = BACKENDS | {"client"}
WORKERS: frozenset[Role] = BACKENDS | {"person"}
PARTICIPANTS: frozenset[Role] = WORKERS | {"user"}
ANYONE: frozenset[Role] = KEYS | PARTICIPANTS

TOKEN_LIFE = timedelta(hours=24)
VISIT_LIFE = timedelta(days=7)
PERSON_TOKEN_LIFE = timedelta(minutes=15)
UNKNOWN = "Send a valid API key or conversation token, as `Authorization: Bearer …`."


@dataclass(frozen=True)
class Caller:
    issuer: Issuer
    standing: Standing
    role: Role
    actor: str
    conversation: str | None = None
    project: str | None = None
    #: What others in a project are told of who is working.
    name: str | None = None
    #: When a token ends, in seconds since 1970.
    expires: int | None = None

    @property
    def tenant(self) -> int:
        return self.issuer.tenant

    @property
    def anonymous(self) -> bool:
        """Anyone at all can be this caller, since a client key is public."""
        return self.standing.role == "client"


def issue_token(
    issuer: Issuer, *, conversation: str, project: str | None = None, name: str | None = None
) -> str:
    return _signed(issuer, TOKEN_LIFE, sub=conversation, project=project, name=name)


def prolong(visitor: Caller, *, started: datetime) -> str:
    """A visitor has only the token to show, as its thief would. So there is an end that never moves."""
    if not visitor.anonymous:
        raise Forbidden("Only the server that issued this token can renew it.")
    if (left := started + VISIT_LIFE - datetime.now(UTC)) <= timedelta():
        raise TokenExpired
    return _signed(visitor.issuer, min(TOKEN_LIFE, left), sub=visitor.conversation)


def issue_person_token(issuer: Issuer, *, name: str) -> str:
    """For someone signed in to the workspace: good for all the tenant's projects and their chats."""
    return _signed(issuer, PERSON_TOKEN_LIFE, name=name)


def _signed(issuer: Issuer, life: timedelta, **claims: object) -> str:
    given = {name: value for name, value in (issuer._asdict() | claims).items() if value is not None}
    return jwt.encode({**given, "exp": datetime.now(UTC) + life}, derived_keys("tokens")[0], "HS256")


def identify(secret: str) -> Caller:
    if not secret.isascii():
        raise Unauthenticated(UNKNOWN)
    if secret.startswith(KEY_PREFIX):
        issuer = issuer_of_key(secret)
        if not (issuer and (standing := standing_of(issuer)) and standing.role):
            raise Unauthenticated(UNKNOWN)
        return Caller(issuer, require_good(standing), standing.role, f"key:{standing.role}:{secret[-6:]}")
    claims = _claims(secret)
    issuer = Issuer(claims["tenant"], claims.get("key"), claims.get("person"), claims.get("stamp"))
    standing, name, expires = require_good(standing_of(issuer)), claims.get("name"), claims["exp"]
    if "sub" not in claims:
        return Caller(issuer, standing, "person", f"person:{name}"[:200], name=name, expires=expires)
    return Caller(issuer, standing, "user", "user", claims["sub"], claims.get("project"), name, expires)


def require_good(standing: Standing | None) -> Standing:
    if standing is None:
        raise Revoked
    if standing.suspended:
        raise Suspended
    return standing


def _claims(token: str) -> dict[str, Any]:
    for key in derived_keys("tokens"):
        with suppress(jwt.InvalidTokenError):
            try:
                return jwt.decode(token, key, algorithms=["HS256"])
            except jwt.ExpiredSignatureError:
                raise TokenExpired from None
    raise Unauthenticated(UNKNOWN)
