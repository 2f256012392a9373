"""`planloom move_in`."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandError

from planloom.management.base import PlanloomCommand
from planloom.migrating import require_database
from planloom.moving import move_in


class Command(PlanloomCommand):
    help = "Copy everything from an embedded home into a newly migrated PostgreSQL database."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("home", type=Path, help="the folder that was PLANLOOM_HOME")

    def handle(self, *args: Any, home: Path, **options: Any) -> str:
        if not settings.PRODUCTION:
            raise CommandError("Set DATABASE_URL, REDIS_URL and PLANLOOM_SECRET_KEY to where it should go.")
        require_database()
        try:
            rows = move_in(home.expanduser())
        except OSError as error:
            raise CommandError(f"{error.filename} cannot be opened: {error.strerror}.") from None
        return f"Copied {rows:,} rows. Check them with `planloom verify`."
