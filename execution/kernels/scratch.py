"""The private folder that holds one kernel's files, and the sweep for those left by dead servers."""

import fcntl
import os
import pwd
import tempfile
from contextlib import suppress
from pathlib import Path

from execution.kernels.trees import delete

PREFIX = "planloom-kernel-"


def kernel_user() -> tuple[int, int] | None:
    """The user and group that root hands a kernel to. Anyone else runs it as themselves."""
    if os.geteuid() != 0:
        return None
    nobody = pwd.getpwnam("nobody")
    return nobody.pw_uid, nobody.pw_gid


class Scratch:
    def __init__(self) -> None:
        _sweep()
        self.owner = kernel_user()
        # It takes the name that sweeps look for only once it is locked.
        unlocked = Path(tempfile.mkdtemp()).resolve()
        self._lock = _lock(unlocked)
        self.path = unlocked.rename(unlocked.with_name(PREFIX + unlocked.name))
        self.project = self.path / "project"
        self.temporary = self.path / "tmp"
        for folder in (self.project, self.temporary):
            folder.mkdir(0o700)
            if self.owner:
                os.chown(folder, *self.owner)
        if self.owner:
            os.chown(self.path, -1, self.owner[1])
            self.path.chmod(0o710)

    def remove(self) -> None:
        try:
            delete(self.path)
        finally:
            os.close(self._lock)


def _lock(path: Path) -> int:
    # Unlike a process id, a lock means the same in every container that shares the folder.
    descriptor = os.open(path, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        os.close(descriptor)
        raise
    return descriptor


def _sweep() -> None:
    for path in Path(tempfile.gettempdir()).glob(f"{PREFIX}*"):
        with suppress(OSError):
            if path.lstat().st_uid == os.geteuid():
                lock = _lock(path)
                try:
                    delete(path)
                finally:
                    os.close(lock)
