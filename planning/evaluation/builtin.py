"""The project's own cases, which an operator runs against an endpoint before assigning it."""

from collections.abc import Callable, Sequence
from contextlib import aclosing
from pathlib import Path

from planning.evaluation.cases import TASKS, Task, read_cases
from planning.evaluation.running import run_cases, sample_of
from planning.evaluation.scores import Report, report
from tenants.models import Endpoint


def builtin_file(task: Task) -> Path:
    return Path(__file__).with_name("builtin_cases") / f"{task}.jsonl"


async def run_builtin(
    endpoint: Endpoint,
    *,
    tasks: Sequence[Task] = TASKS,
    sample: int | None = None,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> list[Report]:
    """`sample` caps the cases of each task. Raises `ModelError` if the endpoint keeps timing out."""
    chosen = {task: sample_of(read_cases(task, builtin_file(task)), sample) for task in tasks}
    done, total, reports = 0, sum(map(len, chosen.values())), []
    on_progress(done, total)
    for task, cases in chosen.items():
        results = []
        async with aclosing(run_cases(endpoint, cases)) as running:
            async for result in running:
                results.append(result)
                on_progress(done := done + 1, total)
        reports.append(report(task, results))
    return reports
