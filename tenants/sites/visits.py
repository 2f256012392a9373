"""Who is looking at a page, and in which tenant."""

from dataclasses import dataclass
from typing import Literal, cast

from django.http import HttpRequest

from tenants.audit import actor_of
from tenants.models import Membership, Person, Tenant
from tenants.people.roles import PersonRole

SiteRole = PersonRole | Literal["operator"]
Roles = frozenset[SiteRole]

NOBODY: Roles = frozenset()
OPERATORS: Roles = frozenset({"operator"})
ADMINS: Roles = frozenset({"admin"})
EDITORS: Roles = ADMINS | {"developer"}
READERS: Roles = EDITORS | {"viewer"}


@dataclass(frozen=True)
class Visit:
    person: Person
    role: SiteRole
    #: The person's memberships that open the admin site, the current one first. None in the console.
    memberships: tuple[Membership, ...] = ()

    @property
    def tenant(self) -> Tenant:
        return self.memberships[0].tenant

    @property
    def actor(self) -> str:
        return actor_of(self.person)


def visit_of(request: HttpRequest) -> Visit:
    """For a view that a site has admitted."""
    return cast(Visit, request.META["planloom.visit"])
