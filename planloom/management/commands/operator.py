"""`planloom operator`."""

from argparse import ArgumentParser
from typing import Any

from planloom.management.base import PlanloomCommand
from planloom.migrating import require_database
from tenants.people.credentials import password_if_needed
from tenants.people.enrolling import Newcomer, enrol_operator
from tenants.problems import parse


class Command(PlanloomCommand):
    help = "Let a person into the operator console. A new password is all that goes to stdout."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("email")
        parser.add_argument("--name", help="What colleagues see instead of the email address.")
        parser.add_argument(
            "--reset-password",
            action="store_true",
            help="Print a new password, turn two-factor off, and sign them out everywhere.",
        )

    def handle(self, *args: Any, email: str, name: str | None, **options: Any) -> str | None:
        newcomer = parse(Newcomer, {"email": email, "name": name})
        require_database()
        person = enrol_operator(newcomer, actor=self.actor)
        self.stderr.write(f"{person.email} is an operator, and signs in at /operator/.", self.style.SUCCESS)
        return password_if_needed(person, reset=options["reset_password"], actor=self.actor)
