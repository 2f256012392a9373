"""Steps per second on chains of no-op steps, interleaved with the peer on one PostgreSQL server."""

import asyncio
import statistics
import time
from collections.abc import Awaitable, Callable, Mapping

from benchmarks.langgraph_chain import langgraph_chains
from benchmarks.planloom_chain import planloom_chains

STEPS = 10
#: Chains at once, and how many each of those runs in a row in one round.
LOADS = ((50, 4), (1, 30))

Chain = Callable[[int], Awaitable[None]]


async def compare(peer_database: str, *, rounds: int) -> None:
    lanes = max(lanes for lanes, _ in LOADS)
    async with planloom_chains(STEPS, lanes) as ours, langgraph_chains(STEPS, peer_database) as theirs:
        contenders: Mapping[str, Chain] = {"Planloom": ours, **theirs}
        for lanes, repeats in LOADS:
            rates: dict[str, list[float]] = {name: [] for name in contenders}
            for _ in range(1 + rounds):
                for name, chain in contenders.items():
                    rates[name].append(await _rate(chain, lanes, repeats))
            _report(lanes, {name: timed for name, (_warm_up, *timed) in rates.items()})


async def _rate(chain: Chain, lanes: int, repeats: int) -> float:
    async def run_lane(lane: int) -> None:
        for _ in range(repeats):
            await chain(lane)

    started = time.perf_counter()
    await asyncio.gather(*map(run_lane, range(lanes)))
    return lanes * repeats * STEPS / (time.perf_counter() - started)


def _report(lanes: int, rates: dict[str, list[float]]) -> None:
    print(f"\n{lanes} at a time, {STEPS} no-op steps each: steps per second, median (lowest to highest)")
    for name, each in rates.items():
        print(f"  {name:<40}{_spread(each, ',.0f')}")
    ours = rates.pop("Planloom")
    best = max(rates.values(), key=statistics.median)
    ratios = [mine / other for mine, other in zip(ours, best, strict=True)]
    print(f"  {'Planloom against the best of these':<40}{_spread(ratios, '.1f')} times")


def _spread(values: list[float], form: str) -> str:
    return f"{statistics.median(values):>8{form}} ({min(values):{form}} to {max(values):{form}})"
