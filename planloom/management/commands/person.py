"""`planloom person`."""

from argparse import ArgumentParser
from typing import Any, get_args

from planloom.management.base import PlanloomCommand, named_tenant
from tenants.people.credentials import password_if_needed
from tenants.people.enrolling import DEFAULT_ROLE, Newcomer, enrol
from tenants.people.roles import PersonRole
from tenants.problems import parse
from tenants.scope import as_tenant


class Command(PlanloomCommand):
    help = "Add a person to a tenant, or change their role. A new password is all that goes to stdout."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("tenant", help="the tenant's slug")
        parser.add_argument("email")
        parser.add_argument(
            "--role", choices=get_args(PersonRole), help=f"Default: the role they have, or {DEFAULT_ROLE}."
        )
        parser.add_argument("--name", help="What colleagues see instead of the email address.")
        parser.add_argument(
            "--reset-password",
            action="store_true",
            help="Print a new password, turn two-factor off, and sign them out everywhere.",
        )

    def handle(self, *args: Any, tenant: str, **options: Any) -> str | None:
        newcomer = parse(Newcomer, {field: options[field] for field in Newcomer.model_fields})
        with as_tenant(named_tenant(tenant).id):
            membership = enrol(newcomer, actor=self.actor)
        person = membership.person
        self.stderr.write(f"{person.email} has the role {membership.role} in {tenant}.", self.style.SUCCESS)
        return password_if_needed(person, reset=options["reset_password"], actor=self.actor)
