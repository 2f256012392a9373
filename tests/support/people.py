"""People who are signed in to the two sites, in process."""

import uuid

from django.test import Client

from tenants.models import Membership, Person
from tenants.scope import as_tenant


def signed_in(role, *tenants, **options):
    """A client for a new person with this role in each of the tenants, or for an operator."""
    person = Person.objects.create(
        email=f"{role}-{uuid.uuid4().hex[:8]}@example.com", is_operator=role == "operator"
    )
    for tenant in tenants:
        with as_tenant(tenant.id):
            Membership.objects.create(person=person, role=role)
    client = Client(**options)
    client.force_login(person)
    client.person = person
    return client
