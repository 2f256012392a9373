"""`planloom apply`."""

from argparse import ArgumentParser
from pathlib import Path
from textwrap import indent
from typing import Any

from django.core.management import CommandError

from planloom.management.base import PlanloomCommand
from planloom.migrating import require_database
from planning.bundles.applying import apply_bundle
from planning.bundles.documents import Document
from planning.bundles.reading import bundle_in
from tenants.problems import Problem


class Command(PlanloomCommand):
    help = "Create or update the endpoints, tenants and agents that a bundle describes, all or nothing."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="a bundle, as YAML or JSON")
        parser.add_argument("--dry-run", action="store_true", help="show the difference, and change nothing")

    def handle(self, *args: Any, file: Path, dry_run: bool, **options: Any) -> None:
        try:
            document = Document.at(file)
            bundle = bundle_in(document)
            require_database()
            with document.locating():
                differences = apply_bundle(bundle, dry_run=dry_run)
        except Problem as problem:
            raise CommandError(f"Nothing was applied.\n{indent(str(problem), '  ')}") from None
        self.stdout.write("\n".join(map(str, differences)) or "Nothing differs.")
        if dry_run and differences:
            self.stdout.write("This was a dry run: nothing was changed.")
