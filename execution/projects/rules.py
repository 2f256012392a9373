"""What a command does to a project."""

from difflib import unified_diff

from execution.core.vocabulary import GiveUp, Interrupt
from execution.projects import commands as c
from execution.projects import events as e
from execution.projects.schedule import addition, needed_by
from execution.projects.state import Cell, Project
from planning.notebooks.dataflow import names
from tenants.problems import NotFound, StaleRevision, TooFast, TooLarge, WrongStage

MAX_CELLS = 1000
MAX_SOURCES = 2_000_000
MAX_JOBS = 20

Events = list[e.ProjectEvent]


def start(command: c.CreateProject) -> Events:
    return [e.ProjectCreated(name=command.name)]


def decide(project: Project, command: c.ProjectCommand) -> Events:
    match command:
        case c.ListPlan():
            return [e.PlanListed(plan=command.plan)]
        case c.AddCell(cell, after):
            _make_room(project, cells=1, characters=len(cell.source))
            return [e.CellAdded(cell=cell, after=after and _find(project, after).id)]
        case c.EditCell():
            return _edit(project, command)
        case c.RemoveCell():
            if project.task and project.task.target == command.cell:
                raise WrongStage("This cell is running. Interrupt it first.")
            return [e.CellRemoved(cell=_find(project, command.cell).id)]
        case c.ImportNotebook():
            if project.jobs:
                raise WrongStage(f"{project.jobs[0].by} is using the notebook. Wait, or interrupt it first.")
            return [
                e.NotebookImported(
                    metadata=command.metadata, cells=tuple(_relinked(project, cell) for cell in command.cells)
                )
            ]
        case c.RunCells():
            return [_queued(project, by=command.by, cells=_chosen(project, command))]
        case c.TakeCommission():
            _make_room(project, cells=len(command.commission.steps), characters=0)
            return [_queued(project, by=command.by, commission=command.commission)]
        case c.DropCommission(plan):
            positions = [position for position, job in enumerate(project.jobs) if job.plan == plan]
            return [e.JobEnded(position=position, plan=plan, outcome="cancelled") for position in positions]
        case c.StopKernel():
            return [
                *_interrupted(project),
                *([e.KernelClosed()] if command.restart and project.kernel else ()),
            ]
        case c.Fetched():
            return [e.DataFetched(error=command.error)]
        case c.Written():
            return _written(project, command)
        case c.Ran():
            return _ran(project, command)
        case c.CloseKernel():
            return [e.KernelClosed()]
        case Interrupt():
            # Running code twice is a person's decision, so a job caught in mid-task waits for one.
            stalled: Events = (
                [e.JobEnded(plan=project.jobs[0].plan, outcome="stalled")] if project.task else []
            )
            return [*stalled, e.KernelClosed()] if project.kernel else stalled
        case GiveUp():
            return []


def _find(project: Project, id: str | None) -> Cell:
    if (cell := project.cell(id or "")) is None:
        raise NotFound("cell")
    return cell


def _relinked(project: Project, cell: e.NewCell) -> e.NewCell:
    """A cell that was exported and comes back still belongs to its step."""
    old = project.cell(cell.id)
    return cell.model_copy(update={"plan": old.plan, "step": old.step}) if old else cell


def _make_room(project: Project, *, cells: int, characters: int) -> None:
    if (
        len(project.cells) + cells > MAX_CELLS
        or sum(len(cell.source) for cell in project.cells) + characters > MAX_SOURCES
    ):
        raise TooLarge(f"A notebook can hold {MAX_CELLS:,} cells, with {MAX_SOURCES:,} characters in all.")


def _edit(project: Project, edit: c.EditCell) -> Events:
    cell = _find(project, edit.cell)
    if edit.source == cell.source:
        return []
    if edit.edits not in (None, cell.edits):
        raise StaleRevision("Someone else has changed this cell since you loaded it.")
    _make_room(project, cells=0, characters=len(edit.source) - len(cell.source))
    return [e.CellEdited(cell=cell.id, source=edit.source)]


def _chosen(project: Project, run: c.RunCells) -> tuple[str, ...]:
    first = 0 if run.scope == "all" else project.cells.index(_find(project, run.cell))
    cells = project.cells[first : first + 1 if run.scope == "one" else None]
    return tuple(cell.id for cell in cells if cell.type == "code")


def _queued(
    project: Project, *, by: str, cells: tuple[str, ...] = (), commission: e.Commission | None = None
) -> e.JobQueued:
    if len(project.jobs) >= MAX_JOBS:
        raise TooFast(f"{MAX_JOBS} runs are waiting in this project. Wait for one to end.")
    return e.JobQueued(by=by, cells=cells, commission=commission)


def _interrupted(project: Project) -> Events:
    if not project.jobs:
        return []
    ended = e.JobEnded(plan=project.jobs[0].plan, outcome="interrupted")
    if project.task and project.task.kind in ("run", "repair"):
        return [e.CellSettled(cell=project.task.target, outcome="stopped"), ended]
    return [ended]


def _written(project: Project, written: c.Written) -> Events:
    job, task = project.jobs[0], project.task
    assert task is not None
    if job.trouble is None:
        if written.source is None:
            return [e.CellSettled(cell=task.target, outcome="model_down", text=written.error)]
        return [addition(project, task.target, written.source)]
    cell = project.cell(task.target)
    # A person may have taken the cell over while the model was thinking.
    if (
        not (cell and cell.author == "agent" and written.source)
        or written.source.strip() == cell.source.strip()
    ):
        return [e.CellSettled(cell=task.target, outcome="error", text=job.trouble[1])]
    lines = unified_diff(
        cell.source.splitlines(), written.source.splitlines(), "before", "after", lineterm=""
    )
    return [e.CellEdited(cell=cell.id, source=written.source, diff="\n".join((*lines, "")))]


def _ran(project: Project, result: c.Ran) -> Events:
    job = project.jobs[0]
    cell = _find(project, project.task.target if project.task else None)
    forgotten = project.warm if result.kernel_lost else ()
    if result.error and not forgotten and (code := names(cell.source)).uses & (code.changes | code.defines):
        # It may have half changed what it was given, so that must be made afresh before it is used again.
        forgotten = tuple(needed_by(project, job, cell.id))
    ran = e.CellRan(cell=cell.id, count=result.count, error=result.error, forgotten=forgotten)
    if result.error is None:
        return [ran, e.CellSettled(cell=cell.id, outcome="done", text=result.text)]
    repairs_left = job.commission and job.repairs.get(cell.id, 0) < job.commission.agent.settings.repairs
    if repairs_left and result.repairable and cell.author == "agent" and job.runs_left:
        return [ran]
    return [
        ran,
        e.CellSettled(
            cell=cell.id, outcome="no_sandbox" if result.no_sandbox else "error", text=result.error
        ),
    ]
