"""Whether a key or a person is still good, remembered for a second so that requests need not ask."""

import hashlib
import time
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import NamedTuple, Self, cast

from django.db import transaction

from tenants.access.keys import digest_of, find_key
from tenants.models import ApiKey, Membership, Person, Tenant
from tenants.people.roles import WORKSPACE_ROLES
from tenants.scope import across_tenants
from tenants.vocabulary import KeyRole

#: No request is judged by anything older, so this bounds how long a revocation takes.
TRUSTED_SECONDS = 1.0
KEPT_SECONDS = 60.0


class Issuer(NamedTuple):
    """The key or the person that a caller's rights come from, and end with."""

    tenant: int
    key: int | None = None
    person: int | None = None
    #: Changes with the person's password.
    stamp: str | None = None

    @classmethod
    def of_person(cls, tenant: int, person: Person) -> Self:
        return cls(tenant, person=person.pk, stamp=hashlib.sha256(person.password.encode()).hexdigest()[:16])


@dataclass(frozen=True, slots=True)
class Standing:
    suspended: bool
    requests_per_second: int
    monthly_conversations: int | None
    #: None for a person.
    role: KeyRole | None = None
    #: Where its tokens may be used.
    origins: frozenset[str] = frozenset()


# Threads share these without a lock: each step is one operation on a dict, and a lost write costs one query.
_known: dict[Issuer, tuple[float, Standing | None]] = {}
_used: dict[Issuer, float] = {}
_keys: dict[str, Issuer] = {}


def issuer_of_key(secret: str) -> Issuer | None:
    digest = digest_of(secret)
    if (issuer := _keys.get(digest)) is None and (key := find_key(secret)):
        issuer = _keys[digest] = Issuer(key.tenant_id, key.pk)
    return issuer


def standing_of(issuer: Issuer) -> Standing | None:
    """None once the key is revoked, the person removed or the tenant deleted."""
    now = _used[issuer] = time.monotonic()
    if (known := _known.get(issuer)) and now - known[0] < TRUSTED_SECONDS:
        return known[1]
    return _read([issuer])[issuer]


def refresh(also: Iterable[Issuer]) -> dict[Issuer, Standing | None]:
    """Read ahead for all recent callers at once. Called often enough, it spares requests every read."""
    now = time.monotonic()
    _used.update(dict.fromkeys(also, now))
    if idle := {issuer for issuer, at in _used.copy().items() if now - at > KEPT_SECONDS}:
        for issuer in idle:
            _used.pop(issuer, None)
            _known.pop(issuer, None)
        for digest, issuer in _keys.copy().items():
            if issuer in idle:
                _keys.pop(digest, None)
    return _read(list(_used)) if _used else {}


def forget_on_commit(**signal: object) -> None:
    """The process that makes a change need not wait to learn of it."""
    transaction.on_commit(_known.clear)


def _read(issuers: Collection[Issuer]) -> dict[Issuer, Standing | None]:
    started, ids = time.monotonic(), {issuer.tenant for issuer in issuers}
    with across_tenants():
        rows = Tenant.objects.filter(id__in=ids)
        tenants = {
            row[0]: row[1:]
            for row in rows.values_list("id", "suspended", "requests_per_second", "monthly_conversations")
        }
        keys = list(ApiKey.objects.filter(tenant__in=ids).values_list("tenant", "id", "role", "origins"))
        members = Membership.objects.filter(
            person__in={issuer.person for issuer in issuers if issuer.person}, role__in=WORKSPACE_ROLES
        )
        people = {Issuer.of_person(each.tenant_id, each.person) for each in members.select_related("person")}
    pages: defaultdict[int, set[str]] = defaultdict(set)
    for tenant, _, _, origins in keys:
        pages[tenant].update(origins)
    by_issuer = {Issuer(tenant, id): (cast(KeyRole, role), origins) for tenant, id, role, origins in keys}

    def standing(issuer: Issuer) -> Standing | None:
        if (limits := tenants.get(issuer.tenant)) is None:
            return None
        if issuer not in by_issuer:
            return Standing(*limits) if issuer in people else None
        role, origins = by_issuer[issuer]
        return Standing(*limits, role, frozenset(origins if role == "client" else pages[issuer.tenant]))

    found = {issuer: standing(issuer) for issuer in issuers}
    _known.update({issuer: (started, each) for issuer, each in found.items()})
    return found
