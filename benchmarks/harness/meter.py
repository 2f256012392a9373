"""Times a stretch of work: on the wall clock, and in each process's CPU."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

import psutil

from benchmarks.harness.figures import Row

QUIET_SECONDS = 0.08
LONGEST_WAIT = 3


@dataclass
class Lap:
    units: float
    #: Left out: units per second if higher is better, or else milliseconds per unit.
    value: float | None = None


class Meter:
    def __init__(self) -> None:
        self.processes: dict[psutil.Process, str] = {}
        self._warmed: set[tuple[str, str]] = set()

    @asynccontextmanager
    async def lap(
        self,
        row: Row,
        label: str,
        units: float = 1,
        *,
        warm_up: bool = True,
        trail: Callable[[], Awaitable[object]] | None = None,
    ) -> AsyncIterator[Lap]:
        """A series' first lap is its warm-up, and is not recorded. `trail` waits for the work's real end."""
        lap, before = Lap(units), self._cpu()
        own, started = time.process_time(), time.perf_counter()
        yield lap
        wall, own = time.perf_counter() - started, time.process_time() - own
        # Work that trails the answer is this lap's cost, and must not slow the next contender.
        await (trail or self.settle)()
        if warm_up and (row.title, label) not in self._warmed:
            self._warmed.add((row.title, label))
            return
        usual = lap.units / wall if row.better == "higher" else 1000 * wall / lap.units
        series = row.series[label]
        series.values.append(usual if lap.value is None else lap.value)
        series.units += lap.units
        series.wall_seconds += wall
        spent = {name: seconds - before.get(name, 0) for name, seconds in self._cpu().items()}
        for name, seconds in {**spent, "client": own}.items():
            series.cpu_seconds[name] = series.cpu_seconds.get(name, 0) + seconds

    async def settle(self) -> None:
        deadline = time.monotonic() + LONGEST_WAIT
        while time.monotonic() < deadline:
            before = sum(map(_seconds, self.processes))
            await asyncio.sleep(QUIET_SECONDS)
            if sum(map(_seconds, self.processes)) - before < QUIET_SECONDS / 5:
                return

    def _cpu(self) -> dict[str, float]:
        own = psutil.Process().cpu_times()
        spent = {"command": own.children_user + own.children_system}
        for process, name in self.processes.items():
            spent[name] = spent.get(name, 0) + sum(map(_seconds, family(process)))
        return spent


def family(process: psutil.Process) -> list[psutil.Process]:
    return [process, *process.children(recursive=True)]


def megabytes(process: psutil.Process) -> float:
    return sum(each.memory_info().rss for each in family(process)) / 1e6


def _seconds(process: psutil.Process) -> float:
    with suppress(psutil.NoSuchProcess):
        times = process.cpu_times()
        return times.user + times.system + times.children_user + times.children_system
    return 0
