"""`planloom worker`."""

from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError

from planloom.migrating import require_database
from planloom.worker import work


class Command(BaseCommand):
    help = "Run a worker that drives turns and plans, in production mode."
    requires_system_checks = []

    def handle(self, *args: Any, **options: Any) -> None:
        if not settings.PRODUCTION:
            raise CommandError(
                "A worker needs DATABASE_URL and REDIS_URL. In embedded mode, `planloom serve` does its job."
            )
        require_database()
        self.stdout.write("Planloom's worker is starting")
        self.stdout.flush()
        work()
