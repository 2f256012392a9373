"""A project's notebook as an `.ipynb` file, in and out."""

from collections.abc import Iterable
from uuid import uuid4

from execution.log.reading import load
from execution.models import CellRun
from execution.projects.commands import ImportNotebook
from execution.projects.events import NewCell
from execution.projects.ipynb import PlainCell, read_notebook, write_notebook
from execution.projects.machine import PROJECT


def export_notebook(project: str) -> bytes:
    state = load(PROJECT, project).state
    rows = CellRun.objects.filter(project=project, run__in=[cell.run for cell in state.cells])
    shown = {row.run: (row.outputs, row.extras) for row in rows}
    cells = [
        PlainCell(cell.id, cell.type, cell.source, cell.count, *shown.get(cell.run or "", ([], {})))
        for cell in state.cells
    ]
    return write_notebook(state.metadata, cells)


def prepare_import(project: str, content: bytes, *, actor: str) -> ImportNotebook:
    """Stores the file's outputs, under names that nothing refers to until the command is committed."""
    metadata, cells = read_notebook(content)
    runs = [
        CellRun(
            project=project,
            cell=cell.id,
            # Never all digits, which would pass for the number of a later task.
            run=f"i{uuid4().hex[1:]}",
            outputs=cell.outputs,
            extras=cell.extras,
            final=True,
        )
        for cell in cells
    ]
    CellRun.objects.bulk_create(runs)
    new = (
        NewCell(id=cell.id, type=cell.type, source=cell.source, count=cell.count, run=run.run)
        for cell, run in zip(cells, runs, strict=True)
    )
    return ImportNotebook(metadata, tuple(new), actor=actor)


def drop_outputs(project: str, runs: Iterable[str | None]) -> None:
    CellRun.objects.filter(project=project, run__in=list(filter(None, runs))).delete()
