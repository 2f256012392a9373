"""What a project does next: one job at a time, and in it one task at a time."""

from execution.projects import events as e
from execution.projects.commands import KeepKernel, Task
from execution.projects.state import Job, Project
from planning.notebooks.effects import builds_on


def settle(project: Project) -> list[e.ProjectEvent]:
    if project.task or not project.jobs or (job := project.jobs[0]).datasets or job.trouble:
        return []
    if job.plan and not job.built:
        if (id := _unwritten(project, job)) is None:
            return [e.BuildEnded(plan=job.plan)]
        step = job.steps()[id]
        if step.code or (job.commission and job.commission.as_sketched):
            return [addition(project, id, step.code or step.sketch)]
        return [] if job.runs_left else [e.CellSettled(cell=id, outcome="budget")]
    if not job.queue or (job.commission and not job.commission.runs_cells):
        return [e.JobEnded(plan=job.plan, outcome="done")]
    if project.cell(id := job.queue[0]) is None:
        return [e.CellSettled(cell=id, outcome="stopped")]
    if job.lost and set(needed_by(project, job, id)).intersection(job.lost):
        return [e.CellSettled(cell=id, outcome="needs")]
    return []


def begin(project: Project) -> list[e.ProjectEvent]:
    if project.task or not project.jobs:
        return []
    job = project.jobs[0]
    if job.datasets:
        return [e.TaskStarted(kind="fetch", target=job.datasets[0])]
    if job.trouble:
        return [e.TaskStarted(kind="repair", target=job.trouble[0])]
    if not job.built:
        return [e.TaskStarted(kind="write", target=str(_unwritten(project, job)))]
    # After a stall or a kernel's death, a finished cell is run again if, and only if, its result is needed.
    needed = needed_by(project, job, job.queue[0]) if job.plan else []
    cold = (id for id in needed if id not in project.warm and project.cell(id))
    return [e.TaskStarted(kind="run", target=next(cold, job.queue[0]))]


def outstanding(project: Project) -> list[Task | KeepKernel]:
    if project.task:
        return [project.task]
    return [KeepKernel(project.tasks)] if project.kernel else []


def needed_by(project: Project, job: Job, id: str) -> list[str]:
    """The cells that this one builds on, directly or not, in order: by its step's needs and its code."""
    steps = job.steps()
    sources = {cell.id: cell.source for cell in project.cells if cell.type == "code"}
    ids = list(steps or sources)
    by_step = {step.id: position for position, step in enumerate(steps.values())}
    direct = builds_on([sources.get(each) or (steps[each].sketch if steps else "") for each in ids])
    for position, step in enumerate(steps.values()):
        direct[position] = direct[position] | {by_step[need] for need in step.needs}
    found = set(direct[ids.index(id)])
    for position in reversed(range(len(ids))):
        if position in found:
            found |= direct[position]
    return [ids[position] for position in sorted(found)]


def addition(project: Project, id: str, source: str) -> e.CellAdded:
    """A step's cell goes at the end, or before the cell of any later step."""
    job = project.jobs[0]
    ids, step = list(job.steps()), job.steps()[id]
    later = next((cell.id for cell in project.cells if cell.id in ids[ids.index(id) :]), None)
    return e.CellAdded(
        cell=e.NewCell(id=id, source=source, author=step.author, plan=job.plan, step=step.id), before=later
    )


def _unwritten(project: Project, job: Job) -> str | None:
    written = {cell.id for cell in project.cells}
    return next((id for id in job.steps() if id not in written and id not in job.lost), None)
