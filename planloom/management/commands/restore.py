"""`planloom restore`."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError

from planloom.backups import restore


class Command(BaseCommand):
    help = "Fill an empty database from a file that `planloom backup` wrote in the same mode."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> str:
        try:
            restore(file)
        except OSError as error:
            raise CommandError(f"{file} cannot be read: {error.strerror}.") from None
        return f"Restored {file}. Check it with `planloom verify`."
