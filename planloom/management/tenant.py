"""Finds the tenant that a command names."""

from django.core.management import CommandError

from planloom.migrating import require_database
from tenants.models import Tenant

ACTOR = "command line"


def named_tenant(slug: str) -> Tenant:
    require_database()
    if (found := Tenant.objects.filter(slug=slug).first()) is None:
        raise CommandError(f'There is no tenant "{slug}". Create it with `planloom apply`.')
    return found
