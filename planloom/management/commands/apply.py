"""`planloom apply`."""

from argparse import ArgumentParser
from pathlib import Path
from textwrap import indent
from typing import Any

from django.core.management import BaseCommand, CommandError

from planloom.migrating import require_database
from planning.bundles.applying import apply_bundle
from planning.bundles.reading import read_bundle
from tenants.problems import Problem


class Command(BaseCommand):
    help = "Create or update the endpoints, tenants and agents that a bundle describes, all or nothing."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="a bundle, as YAML or JSON")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        try:
            bundle = read_bundle(file)
            require_database()
            report = apply_bundle(bundle)
        except OSError as error:
            raise CommandError(f"{file} cannot be read: {error.strerror}.") from None
        except Problem as problem:
            raise CommandError(f"Nothing was applied from {file}:\n{indent(str(problem), '  ')}") from None
        self.stdout.write("\n".join(report))
