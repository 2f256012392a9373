"""`python -m benchmarks.fairness`: a quiet tenant's wait, alone and while another floods the system."""

import argparse
import asyncio
import os
import statistics
import tempfile
import time
from pathlib import Path
from random import Random
from secrets import token_urlsafe
from typing import Any

import aiohttp

from benchmarks.faults.client import Client
from benchmarks.faults.cluster import Cluster, open_cluster
from tests.support.team import step

FLOOD = 1000
FLOODERS = 10
PAUSE_SECONDS = 0.1


def _seconds(count: float) -> asyncio.Task[None]:
    return asyncio.create_task(asyncio.sleep(count))


async def _waits(cluster: Cluster, client: Client, during: asyncio.Future[Any]) -> list[tuple[float, float]]:
    """When each plan was sent, and the seconds from then until its first step reached the member."""
    visits, waits = cluster.member.visits, []
    await client.open("team")
    while not during.done():
        if len(client.witness.submitted) % 100 == 99:
            await client.close()
            await client.open("team")
        seen, sent = len(visits), time.perf_counter()
        await client.submit(step("quiet"))
        while not (arrived := [each for each in visits[seen:] if each.body["step"] == "quiet"]):  # noqa: ASYNC110
            await asyncio.sleep(0.005)
        waits.append((sent, arrived[0].at - sent))
        await asyncio.sleep(client.random.uniform(0, 2 * PAUSE_SECONDS))
    await client.close()
    return waits


async def _flood(cluster: Cluster, clients: list[Client], step_seconds: float) -> float:
    """Returns, once every plan has run, when the last was accepted."""

    async def send(client: Client) -> None:
        chat = await client.must("/conversations", {"agent": "team"})
        client.witness.conversation = chat["id"]
        for _ in range(FLOOD // len(clients)):
            await client.submit(step("flood", do=f"sleep {step_seconds}"))

    before = cluster.member.steps().count("flood")
    await asyncio.gather(*map(send, clients))
    accepted = time.perf_counter()
    while cluster.member.steps().count("flood") < before + FLOOD:  # noqa: ASYNC110
        await asyncio.sleep(0.2)
    await asyncio.sleep(step_seconds)
    return accepted


async def _measure(cluster: Cluster, rounds: int, step_seconds: float) -> dict[str, list[float]]:
    found: dict[str, list[float]] = {
        "alone": [],
        "during the flood": [],
        "  while it arrives": [],
        "  while it queues": [],
    }
    async with aiohttp.ClientSession() as session:

        def client(tenant: str) -> Client:
            return Client(session, cluster.deployment.urls, cluster.keys[tenant], Random(len(found["alone"])))

        await _waits(cluster, client("north"), _seconds(2))
        for _ in range(rounds):
            cluster.member.reset()
            alone = await _waits(cluster, client("north"), _seconds(15))
            flooders = [client("south") for _ in range(FLOODERS)]
            flood = asyncio.create_task(_flood(cluster, flooders, step_seconds))
            flooded = await _waits(cluster, client("north"), flood)
            found["alone"] += [wait for _, wait in alone]
            found["during the flood"] += [wait for _, wait in flooded]
            for sent, wait in flooded:
                found["  while it arrives" if sent < flood.result() else "  while it queues"].append(wait)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.fairness", description=__doc__)
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--step-seconds", type=float, default=1, help="how long each flooding plan takes")
    options = parser.parse_args()

    os.environ["PLANLOOM_SECRET_KEY"] = token_urlsafe(50)
    with (
        tempfile.TemporaryDirectory() as folder,
        open_cluster(Path(folder), lease=15, limits=False) as cluster,
    ):
        found = asyncio.run(_measure(cluster, options.rounds, options.step_seconds))
    p95 = {name: statistics.quantiles(waits, n=20)[-1] for name, waits in found.items() if len(waits) > 1}
    print(f"A quiet tenant's wait for its first step, at a load average of {os.getloadavg()[0]:.1f}")
    for name, slow in p95.items():
        waits, ratio = found[name], slow / p95["alone"]
        figures = f"median {statistics.median(waits) * 1000:.0f} ms, p95 {slow * 1000:.0f} ms"
        print(f"{name:<20}{len(waits):>4} plans, {figures} ({ratio:.1f} times)")


if __name__ == "__main__":
    main()
