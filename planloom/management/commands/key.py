"""`planloom key`."""

from argparse import ArgumentParser
from typing import Any, get_args

from django.core.management import BaseCommand, CommandError

from planloom.migrating import require_database
from tenants.access.keys import issue_key
from tenants.models import Tenant
from tenants.scope import as_tenant
from tenants.vocabulary import KeyRole


class Command(BaseCommand):
    help = "Print a new API key. It is stored hashed, so it cannot be shown again."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("tenant", help="the tenant's slug")
        parser.add_argument("--role", required=True, choices=get_args(KeyRole))

    def handle(self, *args: Any, tenant: str, role: KeyRole, **options: Any) -> str:
        require_database()
        if (found := Tenant.objects.filter(slug=tenant).first()) is None:
            raise CommandError(f'There is no tenant "{tenant}". Create it with `planloom apply`.')
        with as_tenant(found.id):
            return issue_key(role)
