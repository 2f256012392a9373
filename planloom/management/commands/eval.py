"""`planloom eval`: scores a model on labelled cases."""

import asyncio
import json
import os
from argparse import ArgumentParser, ArgumentTypeError
from contextlib import ExitStack, aclosing
from pathlib import Path
from textwrap import indent, shorten
from typing import Any, TextIO, get_args

from django.core.management import CommandError
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from rich.table import Table
from rich.text import Text

from planloom.management.base import PlanloomCommand
from planning.evaluation.builtin import builtin_file
from planning.evaluation.cases import TASKS, Case, Task, read_cases
from planning.evaluation.running import run_cases, sample_of
from planning.evaluation.scores import Report, Result, report
from tenants.gateway.calls import ModelError
from tenants.models import Endpoint
from tenants.problems import Problem, parse
from tenants.provisioning.spec import EndpointSpec
from tenants.sealing import seal
from tenants.vocabulary import Api

KEY_VARIABLE = "PLANLOOM_EVAL_API_KEY"


def _positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise ArgumentTypeError("this should be a whole number above 0")
    return int(text)


class Command(PlanloomCommand):
    help = "Send labelled cases through the decisions of a live turn, and score a model on them."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("task", choices=TASKS)
        parser.add_argument("cases", nargs="?", type=Path, help="JSON lines. Default: the built-in cases")
        parser.add_argument("--base-url", required=True, help=f"its key, if any, is read from {KEY_VARIABLE}")
        parser.add_argument("--model", required=True)
        parser.add_argument("--api", choices=get_args(Api), default="openai")
        parser.add_argument("--api-version", help="for Azure")
        parser.add_argument("--timeout", type=float, default=300, help="seconds for one call")
        parser.add_argument("--out", type=Path, help="write each case's id, prediction and seconds here")
        parser.add_argument("--baseline", action="store_true", help="use one plain JSON prompt instead")
        parser.add_argument("--sample", type=_positive, metavar="N", help="run only N of the cases")
        parser.add_argument("--seed", type=int, default=0, help="which ones")

    def handle(self, *args: Any, task: Task, cases: Path | None, out: Path | None, **options: Any) -> None:
        endpoint, path = _endpoint(options), cases or builtin_file(task)
        try:
            chosen = sample_of(read_cases(task, path), options["sample"], seed=options["seed"])
        except Problem as problem:
            raise CommandError(
                f"No {task} cases were run from {path}:\n{indent(str(problem), '  ')}"
            ) from None
        results: list[Result] = []
        with ExitStack() as stack:
            if out:
                # Also after Ctrl-C, since a run can take an hour.
                stack.callback(_write, stack.enter_context(_opened(out, path)), chosen, results)
            try:
                asyncio.run(_run(endpoint, task, chosen, results, baseline=options["baseline"]))
            except ModelError as error:
                raise CommandError(f"Stopped after {len(results)} cases. {error} See --timeout.") from None
        scored = report(task, results)
        _show(scored, Console(file=self.stdout._out))
        asked = [each for each in results if each.asked_model]
        if asked and all(each.fault for each in asked):
            raise CommandError(f"No call got an answer. {scored.fault}")


def _endpoint(options: dict[str, Any]) -> Endpoint:
    given = {name: options[name] for name in ("api", "base_url", "model", "api_version", "timeout")}
    spec = parse(EndpointSpec, {**given, "name": "under test", "api_key": os.environ.get(KEY_VARIABLE)})
    key = spec.api_key.get_secret_value() if spec.api_key else ""
    return Endpoint(
        **spec.model_dump(include={"name", *given}, exclude_none=True), sealed_key=key and seal(key)
    )


def _opened(out: Path, cases: Path) -> TextIO:
    try:
        if out.exists() and out.samefile(cases):
            raise CommandError("--out would overwrite the cases. Name another file.")
        out.parent.mkdir(parents=True, exist_ok=True)
        return out.open("w", encoding="utf-8")
    except OSError as error:
        raise CommandError(f"{out} cannot be written: {error.strerror}.") from None


def _write(file: TextIO, cases: list[Case], results: list[Result]) -> None:
    by_id = {each.case.id: each for each in results}
    for each in (by_id[case.id] for case in cases if case.id in by_id):
        file.write(
            json.dumps({"id": each.case.id, "predicted": each.predicted, "seconds": each.seconds}) + "\n"
        )


async def _run(
    endpoint: Endpoint, task: Task, cases: list[Case], results: list[Result], *, baseline: bool
) -> None:
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as progress:
        bar = progress.add_task(task, total=len(cases))
        async with aclosing(run_cases(endpoint, cases, baseline=baseline)) as running:
            async for result in running:
                results.append(result)
                progress.advance(bar)


def _show(scored: Report, console: Console) -> None:
    table = Table("Score", "Value", "Of", "Target", title=f"{scored.task}: {scored.cases} cases")
    for score in scored.scores:
        target = Text()
        if score.target is not None:
            bound = "at most" if score.at_most else "at least"
            words = f"{bound} {score.target:.0%}: {'met' if score.met else 'missed'}"
            target = Text(words, "green" if score.met else "red")
        table.add_row(score.name, f"{score.value:.1%}", str(score.of), target)
    table.add_row("Answers of no use", str(scored.unusable), str(scored.cases))
    if scored.median_seconds is not None:
        table.add_row("Median time with the model", f"{scored.median_seconds:.2f} s")
    console.print(table)
    if scored.mistakes:
        table = Table("Case", "Text", "Expected", "Predicted", title="Worst mistakes", show_lines=True)
        for each in scored.mistakes:
            answers = (json.dumps(side, ensure_ascii=False) for side in (each.expected, each.predicted))
            table.add_row(*map(_printable, (str(each.id), each.text, *answers)))
        console.print(table)
    if scored.fault:
        console.print(_printable(f"The last error: {scored.fault}"))


def _printable(text: str) -> Text:
    """Neither Rich's markup nor a terminal's escape codes."""
    return Text("".join(filter(str.isprintable, shorten(text, 240, placeholder="…"))))
