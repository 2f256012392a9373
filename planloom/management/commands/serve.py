"""`planloom serve`."""

from argparse import ArgumentParser
from typing import Any

from planloom.management.base import PlanloomCommand
from planloom.serving import serve
from telemetry.logs import log_uncaught_errors
from telemetry.traces import tracing


class Command(PlanloomCommand):
    help = "Serve HTTP and websockets. In embedded mode, also migrate and run the engine."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8000)

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        def announce() -> None:
            self.stdout.write(f"Planloom is serving at http://{host}:{port}")
            self.stdout.flush()

        log_uncaught_errors()
        with tracing("planloom-web"):
            serve(host=host, port=port, on_ready=announce)
