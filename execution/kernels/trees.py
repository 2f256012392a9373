"""Walks and deletes folders that a cell may be changing, by descriptor and never through a link."""

import os
import stat
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def opened(name: str | Path, parent: int | None = None, *, folder: bool = True) -> Iterator[int]:
    """Open a folder or a regular file for reading. Anything else raises OSError, unopened."""
    # O_PATH pins the entry without opening it, so it cannot be swapped once its kind is known.
    pinned = os.open(name, os.O_PATH | os.O_NOFOLLOW, dir_fd=parent)
    try:
        mode = os.fstat(pinned).st_mode
        if folder and not stat.S_ISDIR(mode):
            raise NotADirectoryError(name)
        if not folder and not stat.S_ISREG(mode):
            raise FileNotFoundError(name)
        itself = Path(f"/proc/self/fd/{pinned}")
        needed = stat.S_IRWXU if folder else stat.S_IRUSR
        if mode & needed != needed:
            # Otherwise a cell could hide files from a server that is not root.
            itself.chmod(stat.S_IMODE(mode) | needed)
        descriptor = os.open(itself, os.O_RDONLY)
    finally:
        os.close(pinned)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def walk(folder: int, enter: Callable[[str], bool], prefix: str = "") -> Iterator[tuple[str, os.stat_result]]:
    """Yield each entry's relative path and status, going into the folders that `enter` accepts."""
    with os.scandir(folder) as entries:
        for entry in entries:
            path = prefix + entry.name
            with suppress(FileNotFoundError, NotADirectoryError, PermissionError):
                status = entry.stat(follow_symlinks=False)
                yield path, status
                if stat.S_ISDIR(status.st_mode) and enter(path):
                    with opened(entry.name, folder) as inner:
                        yield from walk(inner, enter, f"{path}/")


def hidden_name() -> str:
    return f".{uuid.uuid4().hex}"


def delete(path: Path) -> None:
    """Delete a tree of any depth, in which nothing runs any more."""
    with opened(path) as top:
        while names := _names(top):
            for name in names:
                if not _unlink(name, top):
                    _dissolve(name, top)
    path.rmdir()


def _names(folder: int) -> list[str]:
    with os.scandir(folder) as entries:
        return [entry.name for entry in entries]


def _unlink(name: str, parent: int) -> bool:
    try:
        os.unlink(name, dir_fd=parent)
    except IsADirectoryError:
        return False
    return True


def _dissolve(name: str, top: int) -> None:
    # Moving subfolders up, instead of descending, needs neither stack nor descriptors per level.
    with opened(name, top) as folder:
        for child in _names(folder):
            if not _unlink(child, folder):
                # Opening restores the write permission that a move needs.
                with opened(child, folder):
                    os.rename(child, hidden_name(), src_dir_fd=folder, dst_dir_fd=top)
    os.rmdir(name, dir_fd=top)
