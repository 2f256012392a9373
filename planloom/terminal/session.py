"""Runs a chat: shows frames as they come, and takes a line whenever it is the person's move."""

import asyncio
import signal
from contextlib import suppress
from typing import Any

from planloom.terminal.keyboard import typed_lines
from planloom.terminal.moves import Mistake, Moves
from planloom.terminal.picture import Picture, is_working
from planloom.terminal.remote import Refused, Remote
from planloom.terminal.screen import Screen

INTERRUPTED = 130
# The close that follows brings a new token, or ends the chat with its own reason.
UNTOLD_ERRORS = ("token_expired", "revoked")


class Session:
    def __init__(self, remote: Remote, screen: Screen) -> None:
        self._remote, self._screen, self._picture = remote, screen, Picture(remote.conversation)
        self._moves = Moves(remote, self._picture, screen, self._ask)
        self._lines = typed_lines()
        self._changed, self._interrupted = asyncio.Event(), asyncio.Event()
        self._question: str | None = None
        self._shown_cards: list[Any] = []
        self._card_frames = 0
        self._heard = self._lost = False

    async def run(self) -> int:
        """Returns the exit status."""
        asyncio.get_running_loop().add_signal_handler(signal.SIGINT, self._interrupted.set)
        jobs = (self._converse(), self._listen(), self._heed_interrupts(), self._remote.keep_fresh())
        tasks: list[asyncio.Task[Any]] = [asyncio.create_task(job) for job in jobs]
        try:
            done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            return int(done.pop().result())
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)
            self._screen.rest()
            self._screen.leave_prompt()

    async def _converse(self) -> int:
        with suppress(EOFError):
            while True:
                await self._settled()
                if (line := await self._ask("> ")) == "/quit":
                    break
                if not line:
                    continue
                try:
                    await self._moves.make(line)
                    if line.startswith("/"):
                        # What the command set off must be known before the next line is judged.
                        await self._catch_up()
                except (Mistake, Refused) as error:
                    # A script's next lines were written for what should have happened.
                    if not self._screen.typed:
                        raise
                    self._screen.say(str(error), "red")
        return 0

    async def _settled(self) -> None:
        while not self._heard or self._picture.busy:
            self._redraw()
            self._changed.clear()
            await self._changed.wait()
            # A project's plans and this chat's messages travel apart, so an end may outrun its reply.
            if not self._picture.busy and self._picture.in_project:
                await self._catch_up()

    async def _catch_up(self) -> None:
        # The socket reports an outage, and makes up for it.
        with suppress(Refused):
            frames = self._card_frames
            state = await self._remote.call("GET", f"/conversations/{self._remote.conversation}")
            if self._card_frames != frames:
                # Cards carry no version, and those that the socket brought meanwhile may be the newer.
                del state["cards"]
            self._take(state)

    async def _ask(self, question: str) -> str:
        self._question = question
        self._redraw()
        line = await self._lines.get()
        self._question = None
        if line is None:
            raise EOFError
        self._screen.entered()
        if line and not self._screen.typed:
            self._screen.say(f"{question}{line}")
        return line

    async def _heed_interrupts(self) -> int:
        stopped = None
        while True:
            await self._interrupted.wait()
            self._interrupted.clear()
            picture = self._picture
            # A second Ctrl-C leaves, even if the server never answers the first.
            if stopped == picture.last_seq or not (picture.turn_open or picture.working_plans):
                return INTERRUPTED
            stopped = picture.last_seq
            self._screen.say("Stopping. Ctrl-C again leaves.", "dim")
            waits = [asyncio.create_task(job) for job in (self._stop(), self._interrupted.wait())]
            await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
            for wait in waits:
                wait.cancel()

    async def _stop(self) -> None:
        try:
            if self._picture.turn_open:
                await self._remote.post("cancel")
            else:
                await self._moves.make("/cancel")
        except (Mistake, Refused) as error:
            self._screen.say(str(error), "red")

    async def _listen(self) -> None:
        async for frame in self._remote.frames(lambda: self._picture.last_seq):
            if frame is None:
                if not self._lost:
                    self._screen.say("The connection was lost. Trying again.", "yellow")
                self._lost = True
            else:
                self._receive(frame)
            self._redraw()
            self._changed.set()

    def _receive(self, frame: dict[str, Any]) -> None:
        match frame["type"]:
            case "snapshot":
                if self._lost:
                    self._screen.say("Connected.", "dim")
                self._take(frame)
                self._heard, self._lost = True, False
            case "message":
                self._take({"messages": [frame["message"]]})
            case "plan":
                self._take({"plans": [frame["plan"]]})
            case "cards":
                self._card_frames += 1
                self._take(frame)
            case "delta":
                self._picture.add_piece(frame["turn"], frame["index"], frame["text"])
            case "error" if frame["code"] not in UNTOLD_ERRORS:
                self._screen.say(frame["detail"], "red")
            case _:
                pass

    def _take(self, news: dict[str, Any]) -> None:
        picture = self._picture
        for plan in filter(picture.add_plan, news.get("plans", ())):
            if self._heard or plan["actions"]:
                self._screen.plan(plan, working=is_working(plan), own=picture.is_own(plan))
        for message in filter(picture.add_message, news.get("messages", ())):
            if message["role"] == "assistant":
                self._screen.say(f"{message['text']}\n")
            elif message["client_id"] not in self._moves.sent:
                self._screen.say(f"> {message['text']}", "bold")
        if "cards" in news:
            picture.set_cards(news["cards"])

    def _redraw(self) -> None:
        picture = self._picture
        # A form comes after the reply that leads up to it.
        due = [card for card in picture.cards if card["kind"] == "approval" or not picture.busy]
        # /yes answers the first approval, so the others are not shown until it is their turn.
        first = picture.card("approval")
        due = [each for each in due if each.get("audience") != "user" or each is first]
        for card in due:
            if card not in self._shown_cards:
                self._screen.card(card)
        self._shown_cards = [card for card in picture.cards if card in due or card in self._shown_cards]
        if self._question is None:
            self._screen.progress(picture)
        else:
            self._screen.prompt(self._question)
