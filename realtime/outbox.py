"""One socket's queue: each message once and in order, views that only rise, and a bound on its size."""

import asyncio
from collections import deque
from dataclasses import dataclass

from execution.conversations.shapes import Transcript
from execution.models import Stream

MAX_WAITING_BYTES = 8_000_000
# Past this many waiting frames a reader is slow, and gets no streamed text: the message will replace it.
SLOW = 500
ANSWERS_KEPT = 8


@dataclass(frozen=True, slots=True)
class Frame:
    """A serialised frame, shared by all the sockets of a conversation."""

    text: str
    #: A message's seq, a view's version, or a delta's index.
    number: int = 0
    type: str = "error"
    stream: str | None = None
    stage: str | None = None
    #: The turn that a delta or a reply belongs to.
    turn: int | None = None


class TooSlow(Exception):
    pass


class Outbox:
    def __init__(self) -> None:
        self._frames: deque[Frame] = deque()
        self._bytes = 0
        self._ending: Exception | None = None
        # An `Event`, like a `deque`, takes 700 bytes of each idle socket.
        self._taker: asyncio.Future[None] | None = None
        self._seq = 0
        self._versions: dict[str | None, int] = {}
        self._next_pieces: dict[int | None, int] = {}
        self._answered: list[int | None] = []

    @property
    def ended(self) -> bool:
        return self._ending is not None

    def put(self, frame: Frame) -> None:
        frames = self._frames
        if self._ending or (frame.type == "delta" and len(frames) > SLOW):
            return
        if frame.stage and frames and (frames[-1].stream, frames[-1].stage) == (frame.stream, frame.stage):
            if frames[-1].number >= frame.number:
                return
            self._bytes -= len(frames.pop().text)
        # One frame may be any size; it is a backlog that is refused.
        if self._bytes > MAX_WAITING_BYTES:
            self.end(TooSlow())
            return
        frames.append(frame)
        self._bytes += len(frame.text)
        self._wake()

    def end(self, reason: Exception) -> None:
        """Drop what is waiting. `take` raises the first reason given."""
        self._ending = self._ending or reason
        self._frames.clear()
        self._wake()

    def start_after(self, snapshot: Transcript, conversation: Stream) -> None:
        """Frames that queued while the snapshot was read may repeat it."""
        self._seq = (conversation.view or {})["last_seq"]
        replies = [each for each in snapshot["messages"] if each["role"] == "assistant"]
        self._answered = [each["turn"] for each in replies[-ANSWERS_KEPT:]]
        self._versions = {plan["id"]: plan["version"] for plan in snapshot["plans"]}
        self._versions[str(conversation.id)] = conversation.version

    async def take(self) -> str:
        while not self._ending:
            while self._frames:
                frame = self._frames.popleft()
                self._bytes -= len(frame.text)
                if self._is_new(frame):
                    return frame.text
            self._taker = asyncio.get_running_loop().create_future()
            await self._taker
        raise self._ending

    def _wake(self) -> None:
        if self._taker and not self._taker.done():
            self._taker.set_result(None)

    def _is_new(self, frame: Frame) -> bool:
        if frame.type == "message":
            if frame.number <= self._seq:
                return False
            self._seq = frame.number
            self._answered = [*self._answered, frame.turn][-ANSWERS_KEPT:]
            self._next_pieces.pop(frame.turn, None)
        elif frame.type in ("plan", "cards", "notebook"):
            if frame.number <= self._versions.get(frame.stream, 0):
                return False
            self._versions[frame.stream] = frame.number
        elif frame.type == "delta":
            # After a lost piece the rest would read as nonsense, so the reader waits for the message.
            if frame.turn in self._answered or frame.number not in (0, self._next_pieces.get(frame.turn)):
                return False
            self._next_pieces[frame.turn] = frame.number + 1
        return True
