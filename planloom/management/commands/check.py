"""`planloom check FILE`: plays scripted conversations. Without a file it is Django's own `check`."""

import asyncio
import os
from collections.abc import Sequence
from pathlib import Path
from textwrap import indent
from typing import Any

import aiohttp
from django.core.management import CommandError, CommandParser
from django.core.management.commands import check

from planloom.checking.comparing import differences
from planloom.checking.playing import Player, Stuck, Unusable
from planloom.checking.scripts import Script, read_scripts
from planloom.terminal.remote import KEY_VARIABLE, Remote, usable_key
from tenants.problems import Problem

#: A failed expectation exits with 1.
NOT_RUN = 2


class Command(check.Command):
    help = "Play the conversations in these YAML files against a server, and check their expectations."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "--url",
            default=os.environ.get("PLANLOOM_URL") or "http://127.0.0.1:8000",
            help=f"the server. A developer's key is read from {KEY_VARIABLE}",
        )
        parser.add_argument("--timeout", type=float, default=300, help="seconds for one turn")

    def handle(self, *names: Any, **options: Any) -> None:
        # An app's label is an identifier, and a file's name hardly ever is.
        if all(name.isidentifier() and not Path(name).is_file() for name in names):
            super().handle(*names, **options)
            return
        scripts = [script for name in names for script in _read(Path(name))]
        if not (key := usable_key()):
            raise CommandError(
                f"Put a key in {KEY_VARIABLE}: `planloom key TENANT --role developer` prints one.",
                returncode=NOT_RUN,
            )
        try:
            failed = asyncio.run(self._play_all(scripts, options["url"].rstrip("/"), key, options["timeout"]))
        except Unusable as error:
            raise CommandError(error, returncode=NOT_RUN) from None
        if failed:
            raise CommandError(f"{failed} of {len(scripts)} conversations failed.")
        self.stdout.write(f"{len(scripts)} of {len(scripts)} conversations passed.")

    async def _play_all(self, scripts: Sequence[Script], url: str, key: str, seconds: float) -> int:
        failed = 0
        async with aiohttp.ClientSession() as http:
            for script in scripts:
                faults = await _play(script, Player(Remote(http, url, key)), seconds)
                verdict = self.style.ERROR("FAIL") if faults else self.style.SUCCESS("ok  ")
                self.stdout.write(f"{verdict} {script.name}")
                for fault in faults:
                    # It may quote a model, whose text must not steer the terminal.
                    self.stdout.write("     " + "".join(filter(str.isprintable, fault)))
                failed += bool(faults)
        return failed


def _read(path: Path) -> Sequence[Script]:
    try:
        return read_scripts(path)
    except Problem as problem:
        raise CommandError(
            f"Nothing was run from {path}:\n{indent(str(problem), '  ')}", returncode=NOT_RUN
        ) from None


async def _play(script: Script, player: Player, seconds: float) -> list[str]:
    """Stops at the first turn that goes wrong, since the later ones were written to follow from it."""
    place = "start"
    try:
        await asyncio.wait_for(player.start(script), seconds)
        for number, turn in enumerate(script.turns, 1):
            place = f"turn {number}"
            outcome = await asyncio.wait_for(player.play(turn), seconds)
            if found := [f"{place}: {difference}" for difference in differences(turn.expect, outcome)]:
                return [*found, f"its log: GET /api/v1{player.path}/events"]
    except Stuck as error:
        return [f"{place}: {error}"]
    except TimeoutError:
        return [f"{place}: not over after {seconds:g} s. See --timeout."]
    return []
