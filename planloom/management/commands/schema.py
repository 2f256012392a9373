"""`planloom schema`: prints the JSON Schema of the socket's frames."""

import json

from django.core.management.base import BaseCommand

from realtime.schema import frame_schema


class Command(BaseCommand):
    help = "Print the JSON Schema of the frames that the server sends on a websocket."
    requires_system_checks = ()

    def handle(self, *args: object, **options: object) -> None:
        self.stdout.write(json.dumps(frame_schema(), indent=2))
