"""Finds the tenants that a person belongs to."""

from tenants.models import Membership, Person
from tenants.scope import across_tenants


def memberships_of(person: Person) -> list[Membership]:
    with across_tenants():
        return list(
            Membership.objects.filter(person=person).select_related("tenant").order_by("tenant__slug")
        )
