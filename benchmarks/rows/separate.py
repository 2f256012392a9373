"""Runs that set up services of their own, and print their own reports. Each has more flags under --help."""

import asyncio
import sys

from benchmarks.harness.rig import Rig
from benchmarks.harness.work import expect


async def _run(rig: Rig, module: str, *, quick: str) -> None:
    command = [sys.executable, "-m", f"benchmarks.{module}", *rig.size([], quick.split())]
    process = await asyncio.create_subprocess_exec(*command, env=rig.environment())
    expect(await process.wait(), 0, f"The exit status of benchmarks.{module}")


async def admin(rig: Rig) -> None:
    """The admin site's pages, for a tenant with 100,000 conversations."""
    await _run(rig, "admin", quick="--conversations 2000 --rounds 3")


async def console(rig: Rig) -> None:
    """The operator console's pages, with 100,000 conversations in a month."""
    await _run(rig, "console", quick="--conversations 2000")


async def faults(rig: Rig) -> None:
    """Clients and faults at random, and then a check of every promise."""
    await _run(rig, "faults", quick="--plans 100 --faults 5")


async def fairness(rig: Rig) -> None:
    """A quiet tenant's wait while another floods the workers."""
    await _run(rig, "fairness", quick="--rounds 1 --step-seconds 0.2")
