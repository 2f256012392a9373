"""`planloom key`."""

from argparse import ArgumentParser
from typing import Any, get_args

from django.core.management import CommandError

from planloom.management.base import PlanloomCommand, named_tenant
from tenants.access.keys import issue_key, revoke_key
from tenants.fields import Closed, Name
from tenants.models import ApiKey
from tenants.problems import parse
from tenants.scope import as_tenant
from tenants.vocabulary import KeyRole


class Naming(Closed):
    name: Name | None


class Command(PlanloomCommand):
    help = "Print a new API key, which is stored hashed and cannot be shown again. Or list or revoke keys."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("tenant", help="the tenant's slug")
        action = parser.add_mutually_exclusive_group(required=True)
        action.add_argument("--role", choices=get_args(KeyRole), help="Make a key with this role.")
        action.add_argument("--list", action="store_true", help="List the keys, each with its id.")
        action.add_argument("--revoke", type=int, metavar="ID", help="End a key and the tokens it issued.")
        parser.add_argument("--name", help="What the new key is for.")
        parser.add_argument(
            "--origin",
            action="append",
            default=[],
            help="A site that may use the new key or its tokens, like https://shop.example. Repeatable.",
        )

    def handle(self, *args: Any, tenant: str, role: KeyRole | None, **options: Any) -> str:
        if not role and (options["name"] or options["origin"]):
            raise CommandError("--name and --origin describe a new key, so they need --role.")
        with as_tenant(named_tenant(tenant).id):
            if role:
                return self._issue(role, options["name"], options["origin"])
            if options["list"]:
                return "\n".join(map(_described, ApiKey.objects.order_by("id")))
            return self._revoke(options["revoke"])

    def _issue(self, role: KeyRole, name: str | None, origins: list[str]) -> str:
        name = parse(Naming, {"name": name}).name or ""
        try:
            return issue_key(role, name=name, origins=origins, actor=self.actor)
        except ValueError as error:
            raise CommandError(error) from None

    def _revoke(self, id: int) -> str:
        if (key := ApiKey.objects.filter(id=id).first()) is None:
            raise CommandError(f"This tenant has no key with the id {id}. See --list.")
        revoke_key(key, actor=self.actor)
        return f"Revoked the {key.role} key …{key.hint}."


def _described(key: ApiKey) -> str:
    made = f"{key.created_at:%Y-%m-%d}"
    return "\t".join([str(key.id), key.role, f"…{key.hint}", made, key.name, " ".join(key.origins)]).rstrip()
