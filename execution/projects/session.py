"""A project's kernel in this process, with its folder kept in step with the stored files."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from hashlib import sha256
from typing import Any

from django.conf import settings

from execution.kernels.folder import ProjectFolder
from execution.kernels.kernel import Kernel, Result
from execution.kernels.limits import Limits
from execution.log.journal import patiently
from execution.projects.files import MAX_FILE_BYTES, files_of, read_file, store_file
from tenants.problems import NotFound, Problem, StaleRevision, TooLarge
from tenants.threads import in_thread


class Session:
    def __init__(self, project: str) -> None:
        self._project = project
        self._kernel: Kernel | None = None
        self._opened_by: int | None = None
        # A cell that was called off may still be stopping when the next one comes.
        self._turn = asyncio.Lock()
        self._digests: dict[str, str] = {}
        self._stamps: dict[str, Any] = {}

    async def run(self, code: str, *, kernel: int | None, on_outputs: Callable[[list[Any]], None]) -> Result:
        """`kernel` is the log's name for the kernel. A new name means a restart."""
        async with self._turn:
            lost = self._kernel is not None and not self._kernel.alive and kernel == self._opened_by
            if lost or kernel != self._opened_by:
                await self.close()
            if self._kernel is None:
                limits = Limits(seconds=settings.CELL_SECONDS, memory_mb=settings.KERNEL_MEMORY_MB)
                self._kernel = await Kernel.start(python=settings.KERNEL_PYTHON, limits=limits)
                self._opened_by, self._digests = kernel, {}
            folder = self._kernel.folder
            await in_thread(self._lay_out)(folder)
            try:
                result = await self._kernel.run(code, on_outputs)
            finally:
                unkept = await patiently(lambda: in_thread(self._gather)(folder))
        warnings = [{"output_type": "stream", "name": "stderr", "text": text} for text in unkept[:10]]
        if result.kernel_lost:
            await self.close()
        return replace(result, outputs=[*result.outputs, *warnings], kernel_lost=result.kernel_lost or lost)

    async def close(self) -> None:
        kernel, self._kernel = self._kernel, None
        if kernel:
            await kernel.close()

    def _lay_out(self, folder: ProjectFolder) -> None:
        stored = dict(files_of(self._project).values_list("path", "digest"))
        for path in self._digests.keys() - stored.keys():
            folder.remove(path)
        for path, digest in stored.items():
            if self._digests.get(path) != digest:
                with suppress(NotFound):
                    folder.write(path, read_file(self._project, path))
        self._digests, self._stamps = stored, folder.scan()

    def _gather(self, folder: ProjectFolder) -> list[str]:
        """Store what the cell wrote, and say what could not be."""
        stamps, unkept = folder.scan(), []
        for path in self._stamps.keys() - stamps.keys():
            # Only the version that the cell saw: someone may have uploaded another meanwhile.
            files_of(self._project).filter(path=path, digest=self._digests.get(path, "")).delete()
            self._digests.pop(path, None)
        for path in (path for path, stamp in stamps.items() if stamp != self._stamps.get(path)):
            try:
                if (content := folder.read(path, MAX_FILE_BYTES)) is None:
                    raise TooLarge(f"A file can be at most {MAX_FILE_BYTES // 2**20} MB.")
                stored = files_of(self._project).filter(path=path).values_list("digest", flat=True).first()
                if stored not in (None, self._digests.get(path)):
                    # The folder's copy is replaced by the upload before the next cell.
                    raise StaleRevision("Someone uploaded a file of that name while the cell ran.")
                store_file(self._project, path, content)
                self._digests[path] = sha256(content).hexdigest()
            except Problem as problem:
                unkept.append(f"{path} was not kept. {problem}\n")
        return unkept
