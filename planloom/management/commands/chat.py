"""`planloom chat`: talks to any Planloom server from a terminal."""

import asyncio
import sys
from typing import Any
from urllib.parse import parse_qsl, quote
from uuid import UUID

import aiohttp
from django.core.management.base import BaseCommand, CommandError, CommandParser
from rich.console import Console
from yarl import URL

from planloom.terminal.moves import Mistake
from planloom.terminal.remote import KEY_VARIABLE, Refused, Remote, usable_key
from planloom.terminal.screen import Screen, harmless
from planloom.terminal.session import Session

FIELDS = ("agent", "user", "locale", "project")


class Command(BaseCommand):
    help = "Chat with an agent on any Planloom server. It needs no database."
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("url", help="The server, or a chat address such as `planloom demo` prints.")
        parser.add_argument("--agent", help="The agent's slug.")
        parser.add_argument("--key", help=f"An API key. Keep a secret one in {KEY_VARIABLE} instead.")
        parser.add_argument("--user", help="Who is talking. Not for a client key.")
        parser.add_argument("--locale", help="The language of the server's own sentences, such as de.")
        parser.add_argument("--project", help="The project's id, for a notebook agent.")
        parser.add_argument("--conversation", type=UUID, help="Go on with this one. Not for a client key.")

    def handle(self, *args: object, url: str, conversation: UUID | None, **options: Any) -> None:
        origin, given = _address(url)
        given |= {name: options[name] for name in (*FIELDS, "key") if options[name]}
        if not (key := usable_key(given.get("key"))):
            raise CommandError(f"give an API key, in {KEY_VARIABLE} or as --key. `planloom key` makes one.")
        if conversation and key.startswith("pl_client_"):
            raise CommandError("a client key cannot go on with a conversation. Use a server key.")
        if not (conversation or given.get("agent")):
            raise CommandError("name an agent with --agent, or a conversation with --conversation.")
        fields = {name: given[name] for name in FIELDS if name in given}
        try:
            sys.exit(asyncio.run(_chat(origin, key, fields, conversation)))
        except (Mistake, Refused) as error:
            raise CommandError(harmless(str(error))) from error


def _address(text: str) -> tuple[str, dict[str, str]]:
    try:
        url = URL(text)
        if url.scheme in ("http", "https"):
            return str(url.origin()), dict(parse_qsl(url.raw_fragment))
    except ValueError:
        pass
    raise CommandError("the server's address starts with http:// or https://, like http://127.0.0.1:8000.")


async def _chat(origin: str, key: str, fields: dict[str, str], conversation: UUID | None) -> int:
    screen = Screen(Console(), typed=sys.stdin.isatty())
    async with aiohttp.ClientSession() as http:
        remote = Remote(http, origin, key)
        if conversation:
            await remote.resume(str(conversation))
        else:
            await remote.start(fields)
            agent = await remote.call("GET", f"/agents/{quote(fields['agent'])}")
            screen.say(agent["title"], "bold")
            if screen.typed:
                for line in filter(
                    None, [agent["description"], *(f"  {each}" for each in agent["starters"])]
                ):
                    screen.say(line)
        screen.say(f"Conversation {remote.conversation}. /help lists the commands.\n", "dim")
        return await Session(remote, screen).run()
