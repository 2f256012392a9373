"""`planloom verify`."""

from typing import Any

from django.core.management import CommandError

from execution.log.verification import verify_all
from planloom.management.base import PlanloomCommand
from planloom.migrating import require_database


class Command(PlanloomCommand):
    help = "Replay every stream and compare the result with what is stored. Exit 1 on a difference."

    def handle(self, *args: Any, **options: Any) -> None:
        require_database()
        streams = events = differing = 0
        for stream, differences in verify_all():
            streams, events, differing = streams + 1, events + stream.version, differing + bool(differences)
            for difference in differences:
                self.stdout.write(f"{stream.kind} {stream.id}: {difference}")
        if differing:
            raise CommandError(f"{differing:,} of {streams:,} streams differ from their events.")
        self.stdout.write(f"All {streams:,} streams match their {events:,} events.")
