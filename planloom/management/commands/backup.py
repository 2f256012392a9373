"""`planloom backup`."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from planloom.backups import back_up
from planloom.management.base import PlanloomCommand


class Command(PlanloomCommand):
    help = "Write the whole database to a file. Safe on a live system. The server's secret is not in it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> str:
        try:
            back_up(file)
        except OSError as error:
            raise CommandError(f"{file} cannot be written: {error.strerror}.") from None
        return f"Wrote {file.stat().st_size:,} bytes to {file}."
