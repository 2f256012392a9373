"""`planloom signing_secret`."""

from argparse import ArgumentParser
from datetime import timedelta
from typing import Any

from django.core.management import CommandError

from planloom.management.base import PlanloomCommand, named_tenant
from tenants.outbound.signing import OVERLAP, NoSigningSecret, reveal_signing_secret, rotate_signing_secret
from tenants.scope import as_tenant

MAX_OVERLAP_HOURS = 30 * 24


class Command(PlanloomCommand):
    help = "Print the secret with which a tenant's own services can verify the requests that they get."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("tenant", help="the tenant's slug")
        parser.add_argument("--rotate", action="store_true", help="Make and print a new secret.")
        parser.add_argument(
            "--overlap",
            type=float,
            metavar="HOURS",
            help=f"How long the old one signs too. Default: {OVERLAP / timedelta(hours=1):.0f}.",
        )

    def handle(self, *args: Any, tenant: str, rotate: bool, overlap: float | None, **options: Any) -> str:
        if overlap is not None and not (rotate and 0 <= overlap <= MAX_OVERLAP_HOURS):
            raise CommandError(f"--overlap goes with --rotate, and is 0 to {MAX_OVERLAP_HOURS} hours.")
        found = named_tenant(tenant)
        with as_tenant(found.id):
            if rotate:
                both = OVERLAP if overlap is None else timedelta(hours=overlap)
                return rotate_signing_secret(found, overlap=both, actor=self.actor)
            try:
                return reveal_signing_secret(found, actor=self.actor)
            except NoSigningSecret as error:
                raise CommandError(error) from None
