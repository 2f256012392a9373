"""One project's Jupyter kernel: runs cells in the sandbox, one at a time and within limits."""

import asyncio
import logging
import platform
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from execution.kernels.folder import ProjectFolder
from execution.kernels.interpreter import installed_packages
from execution.kernels.limits import Breach, Limits
from execution.kernels.outputs import Output, Outputs, describe, error_output
from execution.kernels.process import SandboxProcess
from execution.kernels.sandbox import NoSandbox, command, find_bubblewrap
from execution.kernels.scratch import Scratch
from execution.kernels.syscalls import syscall_filter
from execution.kernels.watchdog import Watchdog
from tenants.text import storable

__all__ = ["Kernel", "Limits", "NoSandbox", "Result", "installed_packages"]

GRACE_SECONDS = 2
WATCH_EVERY = 0.2
REPORT_EVERY = 0.05
DIED = Breach("KernelDied", "The kernel ended unexpectedly.")
CLOSED = Breach("KernelClosed", "The kernel was closed.")
UNSTOPPABLE = Breach("KernelKilled", "A cell did not stop when interrupted.")
STATE_LOST = "Its variables are gone, so earlier cells must run again."

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Result:
    outputs: list[Output]
    count: int | None
    error: str | None
    # Stopped by a limit or by the kernel's death, not by an exception of the cell's own.
    limit: bool
    kernel_lost: bool


@dataclass
class _Cell:
    outputs: Outputs
    changed: asyncio.Event = field(default_factory=asyncio.Event)
    ended: asyncio.Event = field(default_factory=asyncio.Event)
    raised: dict[str, Any] | None = None


class Kernel:
    def __init__(
        self,
        *,
        process: SandboxProcess,
        watchdog: Watchdog,
        folder: ProjectFolder,
        limits: Limits,
        cleanup: AsyncExitStack,
    ) -> None:
        self.folder = folder
        self._process, self._watchdog, self._limits, self._cleanup = process, watchdog, limits, cleanup
        self._death: Breach | None = None
        self._cell: _Cell | None = None
        self._turn = asyncio.Lock()
        self._stopping: asyncio.Task[None] | None = None
        self._closing: asyncio.Task[None] | None = None
        self._listening = asyncio.create_task(self._listen())
        self._watching = asyncio.create_task(self._watch())

    @classmethod
    async def start(cls, *, python: Path, limits: Limits) -> Self:
        """Raises NoSandbox rather than run anything outside one."""
        python = await asyncio.to_thread(python.absolute)
        bubblewrap = await asyncio.to_thread(find_bubblewrap, python)
        async with AsyncExitStack() as cleanup:
            scratch = await asyncio.to_thread(Scratch)
            cleanup.push_async_callback(asyncio.to_thread, scratch.remove)
            with syscall_filter(platform.machine()) as seccomp:
                line = await asyncio.to_thread(
                    command,
                    bubblewrap=bubblewrap,
                    python=python,
                    scratch=scratch,
                    limits=limits,
                    seccomp=seccomp,
                )
                process = await SandboxProcess.spawn(line, seccomp=seccomp, output_bytes=limits.output_bytes)
            cleanup.push_async_callback(process.wait)
            cleanup.callback(process.kill)
            watchdog = Watchdog(init=await process.ready(), scratch=scratch.path, limits=limits)
            cleanup.callback(watchdog.close)
            folder = ProjectFolder(scratch.project, scratch.owner)
            return cls(
                process=process, watchdog=watchdog, folder=folder, limits=limits, cleanup=cleanup.pop_all()
            )

    @property
    def alive(self) -> bool:
        return self._death is None

    async def run(self, code: str, on_outputs: Callable[[list[Output]], None]) -> Result:
        """Run a cell. Cancelling interrupts it; on a dead kernel, the result says what ended it."""
        async with self._turn:
            if self._stopping:
                await asyncio.shield(self._stopping)
            cell = _Cell(Outputs(self._limits.output_bytes))
            if not self.alive:
                return self._result(cell, None)
            self._cell = cell
            self._process.send("run", storable(code))
            try:
                breach = await self._follow(cell, on_outputs)
            finally:
                if not cell.ended.is_set():
                    # A task of its own, so that a second cancellation cannot leave the cell running.
                    self._stopping = asyncio.create_task(self._stop(cell))
                    await asyncio.shield(self._stopping)
            # A quick cell can go over a limit between two looks of the watchdog.
            await self._enforce()
            result = self._result(cell, breach)
            if result.outputs:
                on_outputs(result.outputs)
            return result

    async def close(self) -> None:
        """End the kernel and delete its folder. Needed after its death too, and safe to repeat."""
        self._end(CLOSED)
        self._closing = self._closing or asyncio.create_task(self._release())
        await asyncio.shield(self._closing)

    async def _release(self) -> None:
        async with self._cleanup, self._turn:
            self._listening.cancel()
            await asyncio.wait([self._listening, self._watching])

    async def _follow(self, cell: _Cell, on_outputs: Callable[[list[Output]], None]) -> Breach | None:
        deadline = asyncio.get_running_loop().time() + self._limits.seconds
        reported: list[Output] = []
        while not cell.outputs.overflowed:
            if cell.ended.is_set():
                return None
            if not await _happens(cell.changed, deadline - asyncio.get_running_loop().time()):
                return self._limits.breach("time")
            cell.changed.clear()
            if (outputs := cell.outputs.snapshot()) != reported:
                on_outputs(reported := outputs)
            await _happens(cell.ended, REPORT_EVERY)
        return self._limits.breach("output")

    async def _stop(self, cell: _Cell) -> None:
        self._process.send("interrupt")
        if not await _happens(cell.ended, GRACE_SECONDS):
            self._end(UNSTOPPABLE)

    def _result(self, cell: _Cell, breach: Breach | None) -> Result:
        outputs = cell.outputs.snapshot()
        breach = breach or self._death
        # The ceiling on a single process refuses a huge allocation before the watchdog can see it.
        if not breach and cell.raised and cell.raised.get("ename") == "MemoryError":
            breach = self._limits.breach("memory")
        error = None
        if breach:
            message = breach.message if self.alive else f"{breach.message} {STATE_LOST}"
            error = error_output(breach.name, message)
            outputs = [output for output in outputs if output.get("ename") != "KeyboardInterrupt"] + [error]
        elif cell.raised:
            name = cell.raised.get("ename")
            error = next((output for output in reversed(outputs) if output.get("ename", ...) == name), None)
            if error is None:
                error = error_output(name, cell.raised.get("evalue", ""))
                outputs.append(error)
        return Result(
            outputs=outputs,
            count=cell.outputs.count,
            error=describe(error) if error else None,
            limit=breach is not None,
            kernel_lost=not self.alive,
        )

    async def _listen(self) -> None:
        try:
            while message := await self._process.receive():
                kind, content = message
                if cell := self._cell:
                    if kind == "done":
                        cell.raised = content if isinstance(content, dict) else None
                        self._end_cell()
                    else:
                        cell.outputs.add(kind, content)
                        cell.changed.set()
        finally:
            self._end(DIED)

    async def _watch(self) -> None:
        while self.alive:
            await self._enforce()
            await asyncio.wait([self._listening], timeout=WATCH_EVERY)

    async def _enforce(self) -> None:
        if not self.alive:
            return
        try:
            resource = await asyncio.to_thread(self._watchdog.exceeded)
        except Exception:
            logger.exception("Ending a kernel that could not be measured")
            self._end(DIED)
        else:
            if resource:
                self._end(self._limits.breach(resource))

    def _end(self, reason: Breach) -> None:
        if self.alive:
            self._death = reason
            self._process.kill()
            self._end_cell()

    def _end_cell(self) -> None:
        if self._cell:
            self._cell.ended.set()
            self._cell.changed.set()
            self._cell = None


async def _happens(event: asyncio.Event, seconds: float) -> bool:
    if seconds <= 0:
        return False
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
    return event.is_set()
