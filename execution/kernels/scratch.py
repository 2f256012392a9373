"""The private folder that holds one kernel's files, and the sweep for those left by dead servers."""

import fcntl
import os
import pwd
import stat
import tempfile
import weakref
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


def open_to_all(*folders: Path) -> bool:
    return all(folder.stat().st_mode & stat.S_IXOTH for folder in folders)


class Scratch:
    def __init__(self) -> None:
        self.owner = kernel_user()
        parent = Path(tempfile.gettempdir()).resolve()
        if self.owner and not open_to_all(parent, *parent.parents):
            parent = Path("/tmp")
        _sweep(parent)
        # It takes the name that sweeps look for only once it is locked.
        unlocked = Path(tempfile.mkdtemp(dir=parent))
        # A start that is cancelled may drop this object, and leaves its folder to the next sweep.
        self._unlock = weakref.finalize(self, os.close, _lock(unlocked))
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
            self._unlock()


def _lock(path: Path) -> int:
    # Unlike a process id, a lock means the same in every container that shares the folder.
    descriptor = os.open(path, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        os.close(descriptor)
        raise
    return descriptor


def _sweep(parent: Path) -> None:
    for path in parent.glob(f"{PREFIX}*"):
        with suppress(OSError):
            if path.lstat().st_uid == os.geteuid():
                lock = _lock(path)
                try:
                    delete(path)
                finally:
                    os.close(lock)
