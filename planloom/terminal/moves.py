"""Carries out one line of input: a message, or a command that answers a card or a plan."""

import asyncio
from collections.abc import Awaitable, Callable
from itertools import count
from pathlib import Path
from typing import Any
from uuid import uuid4

from execution.conversations.shapes import Card, Field
from planloom.terminal.picture import Picture
from planloom.terminal.remote import Refused, Remote, back_off
from planloom.terminal.screen import Screen

HELP = """\
/yes  /no                 Answer an approval or an offer
/form                     Fill in the open form, field by field
/continue  /back  /leave  Move through a guided plan
/plan TEXT                Ask a notebook agent for a plan to review
/execute  /build  /revise TEXT  /discard    Give a verdict on a plan in review
/resume  /cancel          Resume a stalled plan, or cancel a plan
/quit                     Leave, as Ctrl-D does
Ctrl-C stops the work under way. Start a message with // to send a /."""
PLAN_ACTIONS = {"/build": "build_only"} | {
    f"/{action}": action for action in ("execute", "revise", "discard", "resume", "cancel")
}
FILE_LIMIT_BYTES = 10 * 2**20
SEND_TRIES = 6


class Mistake(Exception):
    """The line cannot be carried out as it stands."""


class Moves:
    def __init__(
        self, remote: Remote, picture: Picture, screen: Screen, ask: Callable[[str], Awaitable[str]]
    ) -> None:
        self._remote, self._picture, self._screen, self._ask = remote, picture, screen, ask
        #: The client ids of messages that the screen already shows.
        self.sent: set[str] = set()

    async def make(self, line: str) -> None:
        if line.startswith("//") or not line.startswith("/"):
            await self._send(line.removeprefix("/"))
            return
        command, _, words = line.partition(" ")
        match command:
            case "/help":
                self._screen.say(HELP)
            case "/plan":
                await self._send(words.strip(), plan=True)
            case "/yes" | "/no":
                card = self._card("approval", "offer")
                await self._answer(card, accept=command == "/yes")
                self._picture.spend(card)
            case "/form":
                await self._fill_in(self._card("form"))
            case "/continue":
                await self._answer(self._card("form"), accept=True)
            case "/back" | "/leave":
                await self._answer(self._card("form"), action=command[1:])
            case _ if command in PLAN_ACTIONS:
                await self._steer(PLAN_ACTIONS[command], words.strip())
            case _:
                raise Mistake(f"There is no command {command}. /help lists them.")

    async def _send(self, text: str, **intent: bool) -> None:
        message: dict[str, Any] = {"text": text, "client_id": uuid4().hex, **intent}
        self.sent.add(message["client_id"])
        # Naming a colleague's plan would make any request a revision of it.
        if (plan := self._picture.plan_offering("revise")) and self._picture.is_own(plan):
            message["reviewing"] = {"plan": plan["id"], "revision": plan["revision"]}
        for tries in count(1):
            try:
                self._picture.expect((await self._remote.post("messages", json=message))["turn"])
                return
            except Refused as refusal:
                if not refusal.passing or tries == SEND_TRIES:
                    raise
            await back_off(tries)

    def _card(self, *kinds: str) -> Card:
        if (card := self._picture.card(*kinds)) is None:
            raise Mistake(f"No {' or '.join(kinds)} is open.")
        return card

    async def _answer(self, card: Card, **answer: object) -> None:
        await self._remote.post(f"cards/{card['id']}", json=answer)

    async def _fill_in(self, form: Card) -> None:
        values = {}
        for field in form["fields"]:
            if words := await self._ask(_question(field)):
                values[field["id"]] = await self._upload(words) if field["type"] == "file" else words
        if not values:
            raise Mistake("Nothing was entered. /continue goes on without.")
        await self._answer(form, values=values)

    async def _upload(self, name: str) -> str:
        content = await asyncio.to_thread(_read, name)
        return str((await self._remote.post("files", params={"name": Path(name).name}, data=content))["id"])

    async def _steer(self, action: str, text: str) -> None:
        if (plan := self._picture.plan_offering(action)) is None:
            raise Mistake("No plan is open to that now.")
        if action == "revise" and not text:
            raise Mistake("Say what should change: /revise TEXT")
        if action in ("resume", "cancel"):
            await self._remote.call("POST", f"/plans/{plan['id']}/{action}")
        else:
            verdict = {"verdict": action, "revision": plan["revision"], **({"text": text} if text else {})}
            await self._remote.call("POST", f"/plans/{plan['id']}/verdict", json=verdict)
        if action in ("execute", "build_only", "resume"):
            self._picture.take_over(plan)


def _question(field: Field) -> str:
    kind = {"text": "", "file": "a file's path", "choice": ", ".join(field["options"])}
    hints = [kind.get(field["type"], field["type"]), "optional" * field["optional"]]
    return f"{field['label']} ({'; '.join(filter(None, hints))}): " if any(hints) else f"{field['label']}: "


def _read(name: str) -> bytes:
    try:
        with Path(name).expanduser().open("rb") as file:
            content = file.read(FILE_LIMIT_BYTES + 1)
    except (OSError, ValueError, RuntimeError) as error:
        raise Mistake(f"Cannot read {name}: {error}") from error
    if len(content) > FILE_LIMIT_BYTES:
        raise Mistake(f"{name} is larger than {FILE_LIMIT_BYTES // 2**20} MB.")
    return content
