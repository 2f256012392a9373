"""A project's state, and how each event changes it. Outputs and files are stored apart."""

from dataclasses import dataclass, field, replace
from hashlib import sha256
from typing import Any, Literal

from execution.projects import events as e
from execution.projects.commands import Task
from execution.projects.shapes import CellType
from planning.graph.steps import CellStep

PLANS_FOLLOWED = 100


@dataclass(frozen=True, slots=True)
class Cell:
    id: str
    type: CellType
    source: str
    author: Literal["agent", "person"]
    plan: str | None
    step: str | None
    run: str | None
    count: int | None
    edits: int = 0
    outcome: e.CellOutcome | None = None
    diff: str | None = None


@dataclass(frozen=True, slots=True)
class Job:
    by: str
    #: The cells still to be settled, in order. A commission's are queued before they exist.
    queue: tuple[str, ...]
    commission: e.Commission | None = None
    datasets: tuple[str, ...] = ()
    built: bool = True
    lost: tuple[str, ...] = ()
    runs_left: int = 0
    #: The error that the next repair is for, with its cell.
    trouble: tuple[str, str] | None = None
    repairs: dict[str, int] = field(default_factory=dict)

    @property
    def plan(self) -> str | None:
        return self.commission.plan if self.commission else None

    def steps(self) -> dict[str, CellStep]:
        """By cell id."""
        commission = self.commission
        return {cell_id(commission.plan, step.id): step for step in commission.steps} if commission else {}


@dataclass(frozen=True, slots=True)
class Project:
    name: str
    metadata: dict[str, Any] = field(default_factory=dict)
    cells: tuple[Cell, ...] = ()
    plans: tuple[str, ...] = ()
    #: The first is under way, and the others wait for it.
    jobs: tuple[Job, ...] = ()
    task: Task | None = None
    tasks: int = 0
    #: The number of the task that opened the kernel, or None while there is none.
    kernel: int | None = None
    #: The cells whose results the kernel has.
    warm: tuple[str, ...] = ()
    runs: int = 0

    def cell(self, id: str) -> Cell | None:
        return next((cell for cell in self.cells if cell.id == id), None)


def cell_id(plan: str, step: str) -> str:
    """A step has one cell, however often and by whomever its plan is built."""
    return sha256(f"{plan}:{step}".encode()).hexdigest()[:16]


def create(created: e.ProjectCreated) -> Project:
    return Project(created.name)


def evolve(project: Project, event: e.ProjectEvent) -> Project:
    match event:
        case e.PlanListed():
            return replace(project, plans=(*project.plans, event.plan)[-PLANS_FOLLOWED:])
        case e.CellAdded():
            ids = [cell.id for cell in project.cells]
            before = ids.index(event.before) if event.before else len(ids)
            at = ids.index(event.after) + 1 if event.after else before
            cells = (*project.cells[:at], Cell(**vars(event.cell)), *project.cells[at:])
            return replace(_task_over(project, "write", event.cell.id), cells=cells)
        case e.CellEdited():
            return _edited(project, event)
        case e.CellRemoved():
            return replace(project, cells=tuple(cell for cell in project.cells if cell.id != event.cell))
        case e.NotebookImported():
            return replace(
                project,
                metadata=event.metadata,
                cells=tuple(Cell(**vars(cell)) for cell in event.cells),
                warm=(),
            )
        case e.JobQueued():
            return replace(project, jobs=(*project.jobs, _job(event)))
        case e.TaskStarted():
            return _started(project, event)
        case e.DataFetched():
            fetched = replace(project, task=None, runs=project.runs + 1)
            return _first_job(fetched, datasets=project.jobs[0].datasets[1:])
        case e.BuildEnded():
            return _first_job(project, built=True)
        case e.CellRan():
            warm = [id for id in project.warm if id != event.cell and id not in event.forgotten]
            ran = replace(
                project,
                task=None,
                runs=project.runs + 1,
                warm=(*warm, *(() if event.error else (event.cell,))),
            )
            trouble = (event.cell, event.error) if event.error else None
            return _first_job(_cell(ran, event.cell, count=event.count), trouble=trouble)
        case e.CellSettled(cell=id):
            job = project.jobs[0]
            lost = job.lost if event.outcome == "done" else (*job.lost, id)
            settled = _cell(replace(project, task=None), id, outcome=event.outcome)
            return _first_job(
                settled, queue=tuple(each for each in job.queue if each != id), lost=lost, trouble=None
            )
        case e.JobEnded(position=position):
            jobs = (*project.jobs[:position], *project.jobs[position + 1 :])
            return replace(project, jobs=jobs, task=project.task if position else None)
        case e.KernelClosed():
            return replace(project, kernel=None, warm=())
        case e.ProjectCreated():
            raise ValueError("A project is created only once.")


def _job(event: e.JobQueued) -> Job:
    if (order := event.commission) is None:
        return Job(event.by, event.cells)
    todo = [step.id for step in order.steps if step.id not in (*order.done, *order.lost)]
    return Job(
        event.by,
        queue=tuple(cell_id(order.plan, step) for step in todo),
        commission=order,
        datasets=order.datasets,
        built=False,
        lost=tuple(cell_id(order.plan, step) for step in order.lost),
        runs_left=order.runs,
    )


def _started(project: Project, event: e.TaskStarted) -> Project:
    number, job, id = project.tasks + 1, project.jobs[0], event.target
    project = replace(project, task=Task(event.kind, id, number), tasks=number)
    if event.kind == "run":
        opened = replace(
            project, kernel=project.kernel or number, warm=tuple(each for each in project.warm if each != id)
        )
        return _cell(opened, id, run=str(number), count=None, outcome=None)
    repairs = {**job.repairs, id: job.repairs.get(id, 0) + 1} if event.kind == "repair" else job.repairs
    return _first_job(project, runs_left=job.runs_left - (event.kind != "fetch"), repairs=repairs)


def _edited(project: Project, event: e.CellEdited) -> Project:
    cell = project.cell(event.cell)
    assert cell is not None
    if event.diff is None:
        return _cell(project, cell.id, source=event.source, edits=cell.edits + 1, author="person", diff=None)
    repaired = _cell(
        project, cell.id, source=event.source, edits=cell.edits + 1, diff=(cell.diff or "") + event.diff
    )
    return _first_job(replace(repaired, task=None), trouble=None)


def _task_over(project: Project, kind: e.TaskKind, target: str) -> Project:
    task = project.task
    return replace(project, task=None) if task and (task.kind, task.target) == (kind, target) else project


def _cell(project: Project, id: str, **changes: Any) -> Project:
    return replace(
        project, cells=tuple(replace(cell, **changes) if cell.id == id else cell for cell in project.cells)
    )


def _first_job(project: Project, **changes: Any) -> Project:
    return replace(project, jobs=(replace(project.jobs[0], **changes), *project.jobs[1:]))
