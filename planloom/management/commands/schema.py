"""`planloom schema`."""

import json
from argparse import ArgumentParser
from collections.abc import Callable
from functools import partial
from typing import Any

from planloom.management.base import PlanloomCommand
from planloom.reference.openapi import openapi
from planning.editing.shapes import editor_schema
from realtime.schema import PUBLISHED, json_schema

SCHEMAS: dict[str, Callable[[], dict[str, Any]]] = {
    **{name: partial(json_schema, name) for name in PUBLISHED},
    "openapi": openapi,
    "editors": editor_schema,
}


class Command(PlanloomCommand):
    help = "Print a JSON Schema, or the OpenAPI document. With no name, that of the server's frames."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", nargs="?", choices=SCHEMAS, default="frames")

    def handle(self, *args: Any, name: str, **options: Any) -> None:
        self.stdout.write(json.dumps(SCHEMAS[name](), indent=2))
