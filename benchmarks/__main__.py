"""Runs the named benchmarks, or all the usual ones. Exits 1 if any could not prove its work."""

import argparse
import os
import resource
import signal
import sys
import time
import traceback
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime
from pathlib import Path

import uvloop

from benchmarks.harness import figures
from benchmarks.harness.rig import Rig, open_rig
from benchmarks.rows import (
    chores,
    commands,
    delays,
    drafts,
    engine,
    footprint,
    growth,
    product,
    records,
    separate,
    sockets,
)

Benchmark = Callable[[Rig], Awaitable[None]]

USUAL: list[Benchmark] = [
    *(engine.engine, product.members, product.models, product.replies, sockets.sockets),
    *(delays.uneven, delays.first_word, footprint.storage, footprint.idle, footprint.waiting),
    *(growth.turns, growth.events, chores.reconnect, chores.guided, chores.notebook, chores.output),
    *(records.records, commands.bundles, commands.verify, commands.startup, drafts.drafts),
]
ON_REQUEST: list[Benchmark] = [separate.admin, separate.console, separate.faults, separate.fairness]
NAMED = {each.__name__: each for each in (*USUAL, *ON_REQUEST)}


def read_options() -> argparse.Namespace:
    listing = [
        f"  {name:<12}{each.__doc__}{' Only by name.' * (each in ON_REQUEST)}" for name, each in NAMED.items()
    ]
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks",
        description=__doc__,
        epilog="\n".join(["benchmarks:", *listing]),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("names", nargs="*", metavar="NAME")
    parser.add_argument("--quick", action="store_true", help="small sizes, for iterating")
    parser.add_argument("--rounds", type=int, help="timed rounds after the warm-up; default 5, or 2 if quick")
    parser.add_argument("--data", type=Path, help="a folder with shapes.jsonl, drafts.jsonl and its teams")
    parser.add_argument("--json", type=Path, help="a file to merge the results into, by benchmark")
    options = parser.parse_intermixed_args()
    if unknown := [name for name in options.names if name not in NAMED]:
        parser.error(f"there is no benchmark {', '.join(unknown)}. Choose from {', '.join(NAMED)}.")
    if options.rounds is not None and options.rounds < 1:
        parser.error("--rounds must be at least 1.")
    if options.data and not options.data.is_dir():
        parser.error(f"{options.data} is not a folder.")
    if options.json:
        try:
            figures.load(options.json) if options.json.exists() else options.json.write_text("{}\n")
        except (OSError, ValueError) as error:
            parser.error(f"{options.json} cannot hold the results: {error}")
    return options


async def run(options: argparse.Namespace) -> list[str]:
    """Returns the names of those that failed."""
    failed, rounds = [], options.rounds or (2 if options.quick else 5)
    async with open_rig(quick=options.quick, rounds=rounds, data=options.data) as rig:
        for name in dict.fromkeys(options.names or [each.__name__ for each in USUAL]):
            conditions = (
                f"{datetime.now(UTC):%Y-%m-%d}, {'quick' if rig.quick else 'full'} size, "
                f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f} at the start"
            )
            print(f"\n== {name}: {conditions}", flush=True)
            rig.rows, started = [], time.monotonic()
            try:
                await NAMED[name](rig)
            except Exception:
                traceback.print_exc()
                failed.append(name)
                continue
            for row in rig.rows:
                row.conditions = conditions
                print(f"\n{row.text()}")
            print(f"\n{name} took {time.monotonic() - started:.0f} s", flush=True)
            if options.json and rig.rows:
                figures.merge(options.json, name, rig.rows)
    return failed


if __name__ == "__main__":
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    # As for Ctrl-C: the servers are stopped, and their folders removed.
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    try:
        failures = uvloop.run(run(read_options()))
    except KeyboardInterrupt:
        sys.exit(130)
    if failures:
        sys.exit(f"These failed, and have no figures: {', '.join(failures)}")
