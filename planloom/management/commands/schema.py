"""`planloom schema`."""

import json
from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand

from planning.editing.shapes import editor_schema
from realtime.schema import frame_schema

SCHEMAS = {"frames": frame_schema, "editors": editor_schema}


class Command(BaseCommand):
    help = "Print the JSON Schema of the socket's frames, or of what the admin site's editors are given."
    requires_system_checks = ()

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", nargs="?", choices=SCHEMAS, default="frames")

    def handle(self, *args: Any, name: str, **options: Any) -> None:
        self.stdout.write(json.dumps(SCHEMAS[name](), indent=2))
