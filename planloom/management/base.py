"""What the commands share."""

from typing import Any

from django.core.management import BaseCommand, CommandError

from planloom.migrating import require_database
from tenants.models import Tenant
from tenants.problems import Problem


class PlanloomCommand(BaseCommand):
    """A refusal ends it with one plain message."""

    requires_system_checks = ()

    @property
    def actor(self) -> str:
        """Who the audit trail says it was."""
        return f"command:{self.__module__.rpartition('.')[2]}"

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            return super().execute(*args, **options)
        except Problem as problem:
            raise CommandError(problem) from None


def named_tenant(slug: str) -> Tenant:
    require_database()
    if (found := Tenant.objects.filter(slug=slug).first()) is None:
        raise CommandError(f'There is no tenant "{slug}". Create it with `planloom apply`.')
    return found
