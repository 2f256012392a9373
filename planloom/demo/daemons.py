"""Runs a server program on loopback so that it cannot outlive this process."""

import os
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from planloom.demo.errors import SetupError

START_SECONDS = 60
STOP_SECONDS = 10


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def is_listening(port: int) -> bool:
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def daemon(
    command: Sequence[str | Path],
    *,
    log: Path,
    ready: Callable[[], bool],
    stop_signal: signal.Signals = signal.SIGTERM,
    **popen_options: Any,
) -> Iterator[None]:
    """Start the program, wait until it is ready, and end it and its children on the way out."""
    with ExitStack() as stack:
        # In a session of its own, it keeps serving through a Ctrl-C until its clients have stopped.
        process = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=stack.enter_context(log.open("wb")),
            stderr=subprocess.STDOUT,
            start_new_session=True,
            **popen_options,
        )
        stack.callback(_stop, process, stop_signal)
        # The kernel closes this pipe however we end, SIGKILL included, and the shell then stops the program.
        stack.enter_context(
            subprocess.Popen(
                f"read _; kill -s {stop_signal.name.removeprefix('SIG')} -- -{process.pid}",
                shell=True,
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
        )
        deadline = time.monotonic() + START_SECONDS
        while not ready():
            if process.poll() is not None or time.monotonic() > deadline:
                last_words = log.read_text(errors="replace")[-2000:]
                raise SetupError(f"{command[0]} did not start. Its log, {log}, ends with:\n{last_words}")
            time.sleep(0.02)
        yield


def _stop(process: subprocess.Popen[bytes], stop_signal: signal.Signals) -> None:
    process.send_signal(stop_signal)
    with suppress(subprocess.TimeoutExpired):
        process.wait(STOP_SECONDS)
    # macOS answers "not permitted" for a group that holds only zombies.
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()
