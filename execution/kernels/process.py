"""A running sandbox: its start, the lines that it exchanges with the server, and its end."""

import asyncio
import json
import logging
import time
from contextlib import suppress
from typing import Any, Self

import psutil

from execution.kernels.outputs import clean
from execution.kernels.sandbox import NO_KERNEL, REFUSED, NoSandbox

START_SECONDS = 60
SMALL_LINE = 64 * 1024

logger = logging.getLogger(__name__)


class SandboxProcess:
    def __init__(self, process: asyncio.subprocess.Process) -> None:
        assert process.stdin is not None
        assert process.stdout is not None
        self._process, self._input, self._output = process, process.stdin, process.stdout
        self._init: psutil.Process | None = None

    @classmethod
    async def spawn(cls, command: list[str], *, seccomp: int, output_bytes: int) -> Self:
        # Not from a thread: the sandbox dies with the thread that started it.
        try:
            process = await asyncio.create_subprocess_exec(
                *command,
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                stderr=asyncio.subprocess.STDOUT,
                # A cell can read the environment of the sandbox's first process.
                env={},
                cwd="/",
                pass_fds=[seccomp],
                start_new_session=True,
                limit=output_bytes + SMALL_LINE,
            )
        except OSError as error:
            logger.error("The sandbox did not start: %s", error)
            raise NoSandbox(REFUSED) from error
        return cls(process)

    async def ready(self) -> int:
        """Wait for the kernel, and return the id of the sandbox's first process."""
        refusal, said = REFUSED, b""
        with suppress(TimeoutError):
            async with asyncio.timeout(START_SECONDS):
                async for line in self._output:
                    if line == b'["ready",null]\n':
                        (self._init,) = await asyncio.to_thread(psutil.Process(self._process.pid).children)
                        return self._init.pid
                    if line == b'["inside",null]\n':
                        refusal = NO_KERNEL
                    else:
                        said = (said + line)[-2000:]
        logger.error("The sandbox did not start: %s", said.decode(errors="replace").strip())
        raise NoSandbox(refusal)

    def send(self, kind: str, code: str = "") -> None:
        if not self._input.is_closing():
            self._input.write(json.dumps([kind, code]).encode() + b"\n")

    async def receive(self) -> tuple[str, Any] | None:
        """The next message, or None once the relay has ended or been tampered with."""
        try:
            line = await self._output.readline()
        except (ValueError, OSError):
            return None
        if len(line) > SMALL_LINE:
            return await asyncio.to_thread(_parse, line)
        # Reading lines that are already buffered would never give way to other tasks.
        await asyncio.sleep(0)
        return _parse(line)

    def kill(self) -> None:
        # The end of a process namespace's first process ends all the others.
        with suppress(psutil.NoSuchProcess, ProcessLookupError):
            (self._init or self._process).kill()

    async def wait(self) -> None:
        """After `kill`, wait until nothing in the sandbox can touch its files."""
        self._input.close()
        with suppress(OSError):
            while await self._output.read(SMALL_LINE):
                pass
        await self._process.wait()
        if self._init:
            await asyncio.to_thread(_outlast, self._init)


def _outlast(process: psutil.Process) -> None:
    # Not `wait`: in a container without an init, nothing reaps an orphan.
    with suppress(psutil.NoSuchProcess):
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.01)


def _parse(line: bytes) -> tuple[str, Any] | None:
    try:
        message = clean(json.loads(line))
    except (ValueError, RecursionError):
        return None
    match message:
        case [str(kind), content]:
            return kind, content
    return None
