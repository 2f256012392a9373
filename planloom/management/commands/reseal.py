"""`planloom reseal`."""

from typing import Any

from django.core.management import CommandError

from planloom.management.base import PlanloomCommand
from planloom.migrating import require_database
from tenants.resealing import reseal_all


class Command(PlanloomCommand):
    help = "Encrypt every stored secret again under PLANLOOM_SECRET_KEY, so that older ones can be dropped."

    def handle(self, *args: Any, **options: Any) -> None:
        require_database()
        outcome = reseal_all()
        self.stdout.write(f"Resealed {outcome.count:,} secrets.")
        if outcome.unreadable:
            raise CommandError(
                "None of the server's secrets opens these. Add the one that sealed them to "
                "PLANLOOM_OLD_SECRET_KEYS, or replace them:\n  " + "\n  ".join(outcome.unreadable)
            )
