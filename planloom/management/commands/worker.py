"""`planloom worker`."""

from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import CommandError

from planloom.celery import QUEUES
from planloom.management.base import PlanloomCommand
from planloom.migrating import require_database
from planloom.worker import work


class Command(PlanloomCommand):
    help = "Run a worker that drives turns and plans, in production mode."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--queues", nargs="+", choices=QUEUES, default=list(QUEUES), help="Default: both."
        )
        parser.add_argument("--port", type=int, help="Answer /healthz, /readyz and /metrics on this port.")
        parser.add_argument("--host", default="127.0.0.1")

    def handle(self, *args: Any, queues: list[str], host: str, port: int | None, **options: Any) -> None:
        if not settings.PRODUCTION:
            raise CommandError(
                "A worker needs DATABASE_URL and REDIS_URL. In embedded mode, `planloom serve` does its job."
            )
        require_database(serving=True)
        self.stdout.write("Planloom's worker is starting")
        self.stdout.flush()
        work(queues, probes=(host, port) if port else None)
