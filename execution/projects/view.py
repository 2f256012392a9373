"""What users see of a project's notebook."""

from execution.projects.shapes import Activity, CellStatus, CellView, NotebookView
from execution.projects.state import Cell, Project
from execution.wording import say


def view(project: Project, id: str, version: int) -> NotebookView:
    queued = {
        cell for job in project.jobs if not job.commission or job.commission.runs_cells for cell in job.queue
    }
    running = project.task and project.task.kind == "run"
    activity: Activity | None = None
    for job in project.jobs[:1]:
        activity = {"by": job.by, "plan": job.plan, "doing": "running" if job.built else "building"}
    return {
        "id": id,
        "version": version,
        "name": project.name,
        "kernel": "busy" if running else "idle" if project.kernel else "off",
        "activity": activity,
        "cells": [_cell(project, cell, queued=cell.id in queued) for cell in project.cells],
        "runs": project.runs,
        "open_plans": list(project.plans),
    }


def _cell(project: Project, cell: Cell, *, queued: bool) -> CellView:
    status, task = _status(project, cell, queued=queued), project.task
    note = f"note_{cell.outcome}" if status in ("failed", "skipped") else None
    if status == "running" and task and not queued:
        note = "note_again"
    return {
        "id": cell.id,
        "type": cell.type,
        "source": cell.source,
        "edits": cell.edits,
        "author": cell.author,
        "plan": cell.plan,
        "step": cell.step,
        "status": status,
        "note": note and say(None, note),
        "run": cell.run,
        "count": cell.count,
        "diff": cell.diff,
    }


def _status(project: Project, cell: Cell, *, queued: bool) -> CellStatus:
    if project.task and project.task.target == cell.id:
        return "repairing" if project.task.kind == "repair" else "running"
    if queued:
        return "queued"
    if cell.outcome in ("needs", "stopped", "budget"):
        return "skipped"
    return "idle" if cell.outcome is None else "done" if cell.outcome == "done" else "failed"
