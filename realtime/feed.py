"""A conversation's or project's news in one web process: fills gaps from the log, and fans out."""

import asyncio
import logging
from collections import deque
from collections.abc import Mapping, Sequence
from typing import Any

import orjson

from execution.log.journal import DATABASE_AWAY
from execution.models import Stream
from execution.news import Delta, Item, Update
from execution.plans.shapes import ENDED
from realtime.frames import DeltaFrame
from realtime.outbox import Frame, Outbox
from realtime.replay import missed
from tenants.problems import NotFound
from tenants.scope import as_tenant
from tenants.threads import in_thread

logger = logging.getLogger(__name__)

PATIENCE_SECONDS = 0.1


class Feed:
    def __init__(self, row: Stream) -> None:
        self.outboxes: set[Outbox] = set()
        self._tenant = row.tenant_id
        self._home = str(row.id)
        self._kind = row.kind
        self._version = row.version
        self._plans: dict[str, int] = dict.fromkeys((row.view or {})["open_plans"], 0)
        self._healing: asyncio.Task[None] | None = None
        self._behind = False
        #: What is left of the letters that wait for an update which they follow, oldest first.
        self._early: list[deque[Update]] = []
        self._patience: asyncio.TimerHandle | None = None

    def streams(self) -> dict[str, int]:
        return {self._home: self._version, **self._plans}

    def check(self, versions: Mapping[str, int]) -> None:
        if (
            self._behind
            or versions.get(self._home) == 0
            or any(versions.get(stream, 0) > seen for stream, seen in self.streams().items())
        ):
            self._heal()

    def receive(self, news: Sequence[Sequence[Any]]) -> None:
        """One letter, which is in order. Two processes' letters can cross."""
        waiting: deque[Update] = deque()
        for entry in news:
            if isinstance(entry[0], int):
                self._delta(Delta(*entry))
            else:
                waiting.append(Update(*entry))
                self._take_from(waiting)
        self._early.append(waiting)
        self._drain()

    def _delta(self, delta: Delta) -> None:
        frame: DeltaFrame = {"type": "delta", "turn": delta.turn, "index": delta.piece, "text": delta.text}
        self._fan_out(Frame(orjson.dumps(frame).decode(), delta.piece, "delta", turn=delta.turn))

    def _take_from(self, letter: deque[Update]) -> bool:
        """As far as its first gap, so that no reply overtakes its plan's last view. Says if it took any."""
        before = len(letter)
        while letter and not (self._behind or self._healing):
            update = letter[0]
            seen = self._version if update.stream == self._home else self._plans.get(update.stream, 0)
            if update.after == seen:
                self._apply(update)
            elif update.version > seen:
                break
            letter.popleft()
        return len(letter) < before

    def _drain(self) -> None:
        while any(map(self._take_from, self._early)):
            pass
        self._early = list(filter(None, self._early))
        if self._early and self._patience is None:
            self._patience = asyncio.get_running_loop().call_later(PATIENCE_SECONDS, self._give_up)
        elif self._patience and not self._early:
            self._patience.cancel()
            self._patience = None

    def _give_up(self) -> None:
        # The log holds all of these.
        self._early, self._patience = [], None
        self._heal()

    def _apply(self, update: Update) -> None:
        items = [Item(*item) for item in update.items]
        for item in items:
            self._show(update.stream, item)
        if update.stream == self._home:
            self._version = update.version
        elif items[-1].stage in ENDED and self._kind == "conversation":
            self._plans.pop(update.stream, None)
        else:
            self._plans[update.stream] = update.version

    def _show(self, stream: str, item: Item) -> None:
        text = f'{{"type":"{item.type}","{item.type}":{item.json.decode()}}}'
        self._fan_out(Frame(text, item.number, item.type, stream, item.stage, item.ends_turn))

    def _fan_out(self, frame: Frame) -> None:
        for outbox in self.outboxes:
            outbox.put(frame)

    def _heal(self) -> None:
        self._behind = True
        if self._healing is None:
            self._healing = asyncio.create_task(self._read_log())

    async def _read_log(self) -> None:
        try:
            while self._behind and self.outboxes:
                self._behind = False
                with as_tenant(self._tenant):
                    found = await in_thread(missed)(self._kind, self._home, self._version, self._plans)
                self._version, self._plans = found.version, found.plans
                for stream, item in found.items:
                    self._show(stream, item)
        except NotFound:
            for outbox in self.outboxes:
                outbox.end(NotFound(self._kind))
        except DATABASE_AWAY as error:
            logger.warning("Could not catch up on %s %s: %r", self._kind, self._home, error)
            self._behind = True
        finally:
            self._healing = None
            self._drain()
