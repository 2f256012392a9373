"""What each run of a cell showed. It is stored beside the log, and the log names it by its run."""

from collections.abc import Sequence
from typing import Any

from execution.models import CellRun

TEXT_KEPT = 4000

Outputs = Sequence[dict[str, Any]]


def store_outputs(project: str, cell: str, run: str, outputs: Outputs, *, final: bool) -> None:
    runs = CellRun.objects.filter(project=project)
    if not runs.filter(run=run).update(outputs=outputs, final=final):
        earlier = runs.filter(cell=cell)
        if any(
            other.isdecimal() and int(other) > int(run) for other in earlier.values_list("run", flat=True)
        ):
            # A worker that wakes up late must not replace what its successor has stored.
            return
        extras = earlier.values_list("extras", flat=True).first() or {}
        CellRun.objects.create(
            project=project, cell=cell, run=run, outputs=outputs, extras=extras, final=final
        )
        earlier.exclude(run=run).delete()


def as_text(outputs: Outputs) -> str:
    """What a model and the plan's node are told of them."""
    parts = []
    for output in outputs:
        data = output.get("data", {})
        if any(kind.startswith("image/") for kind in data):
            parts.append("[a chart]")
        elif output.get("name") != "stderr" and (text := output.get("text") or data.get("text/plain")):
            parts.append("".join(text).rstrip())
    return "\n".join(parts)[:TEXT_KEPT]
