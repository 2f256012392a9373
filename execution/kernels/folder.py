"""A cell's working directory, as the server may safely use it."""

import os
import stat
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from execution.kernels.limits import MAX_ENTRIES
from execution.kernels.trees import hidden_name, opened, walk

MAX_FILES = 1_000
MAX_DEPTH = 10
MAX_PATH = 200


class Stamp(NamedTuple):
    size: int
    modified_ns: int
    changed_ns: int
    inode: int


def listable(path: str) -> bool:
    """Whether `scan` would report a file at this path."""
    parts = path.split("/")
    return (
        len(path) <= MAX_PATH
        and len(parts) <= MAX_DEPTH
        and path.isprintable()
        and "\\" not in path
        and all(part and not part.startswith(".") and part != "__pycache__" for part in parts)
    )


class ProjectFolder:
    """Every method blocks, and raises ValueError for a path that would leave the folder."""

    def __init__(self, root: Path, owner: tuple[int, int] | None = None) -> None:
        self._root = root
        self._owner = owner

    def write(self, path: str, content: bytes) -> None:
        """Put a file at `path`, replacing whatever a cell left in the way."""
        *folders, name = _parts(path)
        with self._inside(folders, create=True) as parent:
            draft = hidden_name()
            descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600, dir_fd=parent)
            with os.fdopen(descriptor, "wb") as file:
                file.write(content)
                self._hand_over(descriptor)
            try:
                os.rename(draft, name, src_dir_fd=parent, dst_dir_fd=parent)
            except IsADirectoryError:
                # Deleting a tree might never end while a background process refills it.
                os.rename(name, hidden_name(), src_dir_fd=parent, dst_dir_fd=parent)
                os.rename(draft, name, src_dir_fd=parent, dst_dir_fd=parent)

    def remove(self, path: str) -> None:
        *folders, name = _parts(path)
        with (
            suppress(FileNotFoundError, NotADirectoryError, IsADirectoryError),
            self._inside(folders) as parent,
        ):
            os.unlink(name, dir_fd=parent)

    def scan(self) -> dict[str, Stamp]:
        """The regular files with listable paths; of too many, those unchanged for longest."""
        with opened(self._root) as root:
            files = [
                (path, Stamp(status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino))
                for path, status in islice(walk(root, listable), MAX_ENTRIES)
                if stat.S_ISREG(status.st_mode) and listable(path)
            ]
        # A flood of new files must not make the earlier ones look deleted.
        files.sort(key=lambda file: (file[1].changed_ns, file[0]))
        return dict(files[:MAX_FILES])

    def read(self, path: str, max_bytes: int) -> bytes | None:
        """The file's content, or None if it is missing, too large or not a regular file."""
        *folders, name = _parts(path)
        try:
            with (
                self._inside(folders) as parent,
                opened(name, parent, folder=False) as descriptor,
                os.fdopen(descriptor, "rb", closefd=False) as file,
            ):
                size = os.fstat(descriptor).st_size
                return file.read(size) if size <= max_bytes else None
        except (FileNotFoundError, NotADirectoryError, PermissionError):
            return None

    @contextmanager
    def _inside(self, folders: list[str], *, create: bool = False) -> Iterator[int]:
        with ExitStack() as stack:
            current = stack.enter_context(opened(self._root))
            for name in folders:
                if create:
                    with suppress(FileNotFoundError, IsADirectoryError):
                        os.unlink(name, dir_fd=current)
                    with suppress(FileExistsError):
                        os.mkdir(name, 0o700, dir_fd=current)
                current = stack.enter_context(opened(name, current))
                if create:
                    self._hand_over(current)
            yield current

    def _hand_over(self, descriptor: int) -> None:
        if self._owner:
            os.fchown(descriptor, *self._owner)


def _parts(path: str) -> list[str]:
    parts = path.split("/")
    if any(part in ("", ".", "..") for part in parts):
        raise ValueError(f"{path!r} is not a path inside the project's folder")
    return parts
