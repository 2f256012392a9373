"""Measures a whole sandbox against its limits, which the system only applies per process and per file."""

import os
import re
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from execution.kernels.limits import MAX_ENTRIES, MAX_NESTING, MB, Limits, Resource
from execution.kernels.trees import opened, walk

# The sandbox's init and the relay.
OWN_PROCESSES = 2


class Watchdog:
    def __init__(self, *, init: int, scratch: Path, limits: Limits) -> None:
        # The sandbox's own /proc lists its processes however they detach, and nothing else.
        self._descriptor = os.open(f"/proc/{init}/root/proc", os.O_RDONLY | os.O_DIRECTORY)
        self._proc = Path(f"/proc/self/fd/{self._descriptor}")
        self._scratch = scratch
        self._limits = limits

    def exceeded(self) -> Resource | None:
        """Blocks."""
        processes = [path for path in self._proc.iterdir() if path.name.isdigit()]
        if len(processes) - OWN_PROCESSES > self._limits.processes:
            return "processes"
        tasks = dict(filter(None, map(_living_task, processes)))
        allowed = self._limits.memory_mb * MB
        # Resident sizes are cheap to read, but count the pages of a forked process twice.
        if sum(tasks.values()) > allowed and sum(_share(*task) for task in tasks.items()) > allowed:
            return "memory"
        nameless = {(file.st_dev, file.st_ino): _size(file) for task in tasks for file in _nameless(task)}
        return "disk" if self._folder_exceeds(self._limits.disk_mb * MB - sum(nameless.values())) else None

    def close(self) -> None:
        os.close(self._descriptor)

    def _folder_exceeds(self, room: int) -> bool:
        with opened(self._scratch) as top:
            for count, (path, status) in enumerate(walk(top, lambda path: True)):
                room -= _size(status)
                if room < 0 or count > MAX_ENTRIES or path.count("/") > MAX_NESTING:
                    return True
        return False


def _size(status: os.stat_result) -> int:
    return max(status.st_size, status.st_blocks * 512)


def _bytes(path: Path, fields: bytes) -> int:
    return 1024 * sum(map(int, re.findall(rb"\n(?:%b):\s+(\d+) kB" % fields, path.read_bytes())))


def _living_task(process: Path) -> tuple[Path, int] | None:
    # A process whose first thread has ended reports no memory, though its others still hold it.
    with suppress(OSError):
        for task in (process / "task").iterdir():
            with suppress(OSError):
                if resident := _bytes(task / "status", b"VmRSS|VmSwap"):
                    return task, resident
    return None


def _share(task: Path, resident: int) -> int:
    try:
        return _bytes(task / "smaps_rollup", b"Pss|SwapPss")
    except PermissionError:
        return resident
    except OSError:
        return 0


def _nameless(task: Path) -> Iterator[os.stat_result]:
    """Files that are open but in no folder, which still take up room."""
    with suppress(OSError):
        for descriptor in (task / "fd").iterdir():
            with suppress(OSError):
                status = descriptor.stat()
                if stat.S_ISREG(status.st_mode) and status.st_nlink == 0:
                    yield status
