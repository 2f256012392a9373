"""`planloom signing_secret`."""

from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand, CommandError

from planloom.migrating import require_database
from tenants.models import Tenant
from tenants.outbound.signing import signing_secret


class Command(BaseCommand):
    help = "Print the secret with which a tenant's own services can verify the requests that they get."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("tenant", help="the tenant's slug")

    def handle(self, *args: Any, tenant: str, **options: Any) -> str:
        require_database()
        if (found := Tenant.objects.filter(slug=tenant).first()) is None:
            raise CommandError(f'There is no tenant "{tenant}". Create it with `planloom apply`.')
        return signing_secret(found.id, found.slug)
