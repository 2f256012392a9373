"""Shows what set-up is doing, on stderr: live on a terminal, and as plain lines in a log."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import (
    BarColumn,
    DownloadColumn,
    Progress,
    ProgressColumn,
    SpinnerColumn,
    TimeElapsedColumn,
)


@contextmanager
def task(title: str, *, size: int | None = None) -> Iterator[Callable[[int], None]]:
    """Show a piece of work. If it has a size in bytes, call what is yielded with the bytes done so far."""
    console = Console(stderr=True, highlight=False, markup=False, soft_wrap=True)
    meter: list[ProgressColumn] = [BarColumn(), DownloadColumn()] if size else []
    live = Progress(
        SpinnerColumn(),
        "{task.description}",
        *meter,
        TimeElapsedColumn(),
        console=console,
        transient=True,
        disable=not console.is_interactive,
    )
    row = live.add_task(title, total=size)
    tenths_shown = 0

    def report(done: int) -> None:
        nonlocal tenths_shown
        live.update(row, completed=done)
        if live.disable and size and (tenths := done * 10 // size) > tenths_shown:
            tenths_shown = tenths
            console.print(f"  {tenths * 10}% of {size / 1e6:,.0f} MB")

    started = time.monotonic()
    if live.disable:
        console.print(f"{title}...")
        yield report
    else:
        with live:
            yield report
    console.print(f"{title}: done in {time.monotonic() - started:.1f} s", style="dim")
