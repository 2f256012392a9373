"""The work that every contender is given, and the outputs that prove it was done."""

import asyncio
import re
import time
import zlib
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pydoc_data.topics import topics
from typing import Any, Self

Json = dict[str, Any]

STEPS = 10
TENANTS = 20
# Python's own manual: real English, which compresses as a model's text would.
_PROSE = " ".join(re.findall(r"[A-Za-z]+[.,]?", " ".join(topics[name] for name in sorted(topics))))
_TASK = re.compile(r"Task (\S+) of (\d+) bytes in ([\d.]+) s after \(([^)]*)\)")


class NotDone(Exception):
    """A contender skipped some of its work or got it wrong, so its figure would mean nothing."""


def expect(found: object, wanted: object, what: str) -> None:
    if found != wanted:
        raise NotDone(f"{what}: expected {wanted!r:.300}, but found {found!r:.300}")


@cache
def prose(name: str, size: int) -> str:
    start = zlib.crc32(name.encode()) % (len(_PROSE) - size)
    return f"A{_PROSE[start : start + size - 2]}."


@dataclass(frozen=True)
class Task:
    """A step, whose instructions tell the mocks what to answer and which inputs to insist on."""

    id: str
    needs: tuple[str, ...] = ()
    size: int = 200
    seconds: float = 0

    @classmethod
    def last_in(cls, text: str) -> Self | None:
        if not (found := _TASK.findall(text)):
            return None
        id, size, seconds, needs = found[-1]
        return cls(id, tuple(needs.split()), int(size), float(seconds))

    @property
    def instructions(self) -> str:
        return f"Task {self.id} of {self.size} bytes in {self.seconds:.4f} s after ({' '.join(self.needs)})"

    @property
    def inputs(self) -> dict[str, str]:
        return {need: prose(need, self.size) for need in self.needs}

    @property
    def output(self) -> str:
        return prose(self.id, self.size)


#: About 100 words, each streamed as a chunk of its own.
REPLY = Task("reply", size=600)


def chain(size: int = 200) -> list[Task]:
    return [Task(f"s{n}", (f"s{n - 1}",) if n else (), size) for n in range(STEPS)]


def plan_of(tasks: Sequence[Task], member: str) -> Json:
    steps = [
        {
            "id": t.id,
            "title": f"Step {t.id}",
            "member": member,
            "needs": t.needs,
            "instructions": t.instructions,
        }
        for t in tasks
    ]
    return {"title": "A plan", "steps": steps}


async def keep_busy(run: Callable[[int], Awaitable[object]], lanes: int, seconds: float) -> int:
    """Each lane runs once, and then again until the time is up. Returns how many runs there were."""
    deadline, runs = time.perf_counter() + seconds, 0

    async def repeat(lane: int) -> None:
        nonlocal runs
        while True:
            await run(lane)
            runs += 1
            if time.perf_counter() >= deadline:
                return

    await asyncio.gather(*map(repeat, range(lanes)))
    return runs
