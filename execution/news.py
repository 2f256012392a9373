"""What a commit tells readers, and how it reaches the channel layer.

News only wakes readers up. Any of it may be lost, so each update says which version it follows.
"""

import asyncio
import logging
from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple

import orjson

from execution.conversations.events import CardClosed, CardOpened, MessageReceived, Replied
from execution.conversations.machine import CONVERSATION
from execution.conversations.view import message, open_cards
from execution.core.machine import Head
from execution.core.orders import Change
from execution.core.vocabulary import Event
from execution.kinds import home_of, project_of
from execution.layers import Layer
from execution.plans.events import StageChanged
from execution.projects.machine import PROJECT

logger = logging.getLogger(__name__)

SEND_SECONDS = 2
# News after a quiet moment leaves at once. The larger a send, the longer the next one is gathered.
PAUSE_PER_HOME, LONGEST_PAUSE = 0.001, 0.02
# A view within a stage only moves a progress bar, and a busy process lets a later one replace it.
PROGRESS_PER_HOME, LONGEST_PROGRESS = 0.004, 0.25


class Item(NamedTuple):
    """One frame's content, as JSON. `number` is a message's seq, or else its stream's version."""

    type: Literal["message", "plan", "cards", "notebook"]
    number: int
    json: bytes
    #: A later item of the same stream and stage makes this one needless.
    stage: str | None = None
    ends_turn: int | None = None


class Update(NamedTuple):
    stream: str
    after: int
    version: int
    items: Sequence[Item]


class Delta(NamedTuple):
    turn: int
    piece: int
    text: str


class Advance(NamedTuple):
    """A plan has moved on within its stage. Its view is built only if no later one replaces it unsent."""

    after: int
    head: Head[Any]

    def update(self) -> Update:
        head = self.head
        item = Item("plan", head.version, orjson.dumps(head.view()), head.state.stage)
        return Update(head.id, self.after, head.version, [item])


News = Update | Delta | Advance


def group_of(home: str) -> str:
    return f"stream.{home}"


def plan_items(change: Change[Any]) -> Iterator[Item]:
    """The last view of each stage that the change enters, and its final view."""
    if change.view is None:
        return
    entries = [index for index, event in enumerate(change.events) if isinstance(event, StageChanged)]
    for index in entries[1:]:
        head = change.before.after(change.events[:index])
        yield Item("plan", head.version, orjson.dumps(head.view()), head.state.stage)
    yield Item("plan", change.head.version, change.view, change.head.state.stage)


def conversation_items(events: Sequence[Event], head: Head[Any]) -> Iterator[Item]:
    """The cards go first, so that whoever has a reply also has the form that it speaks of."""
    if any(isinstance(event, CardOpened | CardClosed) for event in events):
        yield Item("cards", head.version, orjson.dumps(open_cards(head.state)))
    for event in events:
        if isinstance(event, MessageReceived | Replied):
            ends_turn = event.turn if isinstance(event, Replied) else None
            yield Item("message", event.seq, orjson.dumps(message(event)), ends_turn=ends_turn)


def _merged(first: News, second: News) -> News | None:
    """A view makes the one before it needless, unless readers would then miss a stage."""
    if isinstance(first, Delta) or isinstance(second, Delta):
        return None
    if isinstance(first, Advance):
        # Its stage has been announced already.
        stream = second.head.id if isinstance(second, Advance) else second.stream
        follows = (first.head.id, first.head.version) == (stream, second.after)
        return second._replace(after=first.after) if follows else None
    if isinstance(second, Advance):
        return None
    if (first.stream, first.version) != (second.stream, second.after) or not (first.items and second.items):
        return None
    superseded = first.items[-1].stage is not None and first.items[-1].stage == second.items[0].stage
    kept = first.items[:-1] if superseded else first.items
    return Update(first.stream, first.after, second.version, [*kept, *second.items])


class Publisher:
    def __init__(self, layer: Layer) -> None:
        self._layer = layer
        self._unsent: dict[str, list[News]] = {}
        #: The homes whose news is more than progress, and whether each is a conversation.
        self._urgent: dict[str, bool] = {}
        self._arrived = asyncio.Event()

    def committed(self, changes: Sequence[Change[Any]]) -> None:
        # A plan's last view goes out before its reply.
        for change in sorted(changes, key=lambda change: change.head.machine is CONVERSATION):
            head, after = change.head, change.before.version
            if head.machine is CONVERSATION:
                items = list(conversation_items(change.events, head))
            elif head.machine is PROJECT:
                items = [Item("notebook", head.version, change.view or b"", "notebook")]
            elif head.state.direct:
                continue
            elif change.is_progress:
                self._add(home_of(head), Advance(after, head))
                continue
            else:
                items = list(plan_items(change))
            self._add(home := home_of(head), Update(head.id, after, head.version, items))
            self._urgent[home] = home != project_of(head)

    def delta(self, conversation: str, delta: Delta) -> None:
        self._add(conversation, delta)
        self._urgent[conversation] = True

    def extend_delta(self, conversation: str, turn: int, text: str) -> bool:
        """Add to the turn's last piece, if that has not left yet."""
        unsent = self._unsent.get(conversation)
        if not (unsent and isinstance(last := unsent[-1], Delta) and last.turn == turn):
            return False
        unsent[-1] = Delta(turn, last.piece, last.text + text)
        return True

    def _add(self, home: str, news: News) -> None:
        unsent = self._unsent.setdefault(home, [])
        if unsent and (merged := _merged(unsent[-1], news)):
            unsent[-1] = merged
        else:
            unsent.append(news)
        self._arrived.set()

    async def run(self) -> None:
        loop, progress_at = asyncio.get_running_loop(), 0.0
        while True:
            await self._arrived.wait()
            self._arrived.clear()
            if everything := loop.time() >= progress_at:
                progress_at = loop.time() + min(len(self._unsent) * PROGRESS_PER_HOME, LONGEST_PROGRESS)
            homes = list(self._unsent if everything else self._urgent)
            await self._send(homes)
            if self._unsent:
                self._arrived.set()
            await asyncio.sleep(min(max(len(homes), len(self._unsent)) * PAUSE_PER_HOME, LONGEST_PAUSE))

    async def flush(self) -> None:
        await self._send(list(self._unsent))

    async def _send(self, homes: Sequence[str]) -> None:
        letters = {}
        # Conversations last, so that a project's view of a plan leaves before its chat's reply.
        for home in sorted(homes, key=lambda home: self._urgent.get(home, False)):
            news = [each.update() if isinstance(each, Advance) else each for each in self._unsent.pop(home)]
            letters[group_of(home)] = {"type": "news", "home": home, "news": news}
        self._urgent.clear()
        if not letters:
            return
        try:
            async with asyncio.timeout(SEND_SECONDS):
                await self._layer.group_send_all(letters)
        except Exception as error:
            logger.warning("Could not publish; readers will catch up from the log: %r", error)
