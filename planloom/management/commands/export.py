"""`planloom export`."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any, get_args

from django.core.management import CommandError

from planloom.management.base import PlanloomCommand, named_tenant
from planloom.migrating import require_database
from planning.bundles.documents import MAX_BYTES
from planning.bundles.exporting import Format, export_bundle, written
from tenants.models import Endpoint


class Command(PlanloomCommand):
    help = "Write the endpoints, tenants and agents as a bundle, without their secrets."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("tenants", nargs="*", metavar="TENANT", help="only these, and their endpoints")
        parser.add_argument("--out", type=Path, metavar="FILE", help="instead of standard output")
        parser.add_argument("--format", choices=get_args(Format), help="default: by FILE's name, or yaml")

    def handle(
        self, *args: Any, tenants: list[str], out: Path | None, format: Format | None, **options: Any
    ) -> None:
        require_database()
        bundle = export_bundle([named_tenant(slug) for slug in tenants])
        text = written(bundle, format or ("json" if out and out.suffix.lower() == ".json" else "yaml"))
        if out is None:
            self.stdout.write(text, ending="")
        else:
            try:
                out.write_text(text, encoding="utf-8")
            except OSError as error:
                raise CommandError(f"{out} cannot be written: {error.strerror}.") from None
        exported = Endpoint.objects.filter(name__in=[each["name"] for each in bundle["endpoints"]])
        if keyed := ", ".join(map(str, exported.exclude(sealed_key="").order_by("name"))):
            self._note(f"Keys are left out. For another server, give api_key_env to: {keyed}.")
        if len(text.encode()) > MAX_BYTES:
            self._note(f"This is over the {MAX_BYTES:,} bytes that `apply` reads. Export fewer tenants.")

    def _note(self, text: str) -> None:
        self.stderr.write(text, style_func=self.style.WARNING)
