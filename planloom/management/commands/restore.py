"""`planloom restore`."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from planloom.backups import restore
from planloom.management.base import PlanloomCommand
from planloom.migrating import is_behind
from tenants.resealing import count_unreadable


class Command(PlanloomCommand):
    help = "Fill an empty database from a file that `planloom backup` wrote in the same mode."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> str:
        try:
            restore(file)
        except OSError as error:
            raise CommandError(f"{file} cannot be read: {error.strerror}.") from None
        if is_behind():
            return f"Restored {file}, which is from an older release. Run `planloom migrate`."
        if unreadable := count_unreadable():
            self.stderr.write(
                f"This server's secret does not open {unreadable:,} of the stored secrets. Before you serve, "
                "set PLANLOOM_SECRET_KEY to the old server's, or copy its `secret` file into this home."
            )
        return f"Restored {file}. Check it with `planloom verify`."
