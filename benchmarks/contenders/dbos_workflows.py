"""No-op chains in DBOS, as coroutines and as plain functions on threads."""

import asyncio
import os
from concurrent.futures import ThreadPoolExecutor

import uvloop
from dbos import DBOS

from benchmarks.contenders.jobs import collector, serve_jobs
from benchmarks.harness.work import STEPS, expect, keep_busy

LANES = 50


def _step(done: int) -> int:
    return done + 1


async def _async_step(done: int) -> int:
    return done + 1


def _chain() -> int:
    done = 0
    for _ in range(STEPS):
        done = step(done)
    return done


async def _async_chain() -> int:
    done = 0
    for _ in range(STEPS):
        done = await async_step(done)
    return done


step, async_step = DBOS.step()(_step), DBOS.step()(_async_step)
chain, async_chain = DBOS.workflow()(_chain), DBOS.workflow()(_async_chain)
threads = ThreadPoolExecutor(LANES)


async def no_ops(lanes: int, seconds: float, coroutines: bool, tuned: bool = False) -> int:
    async def run(lane: int) -> None:
        running = async_chain() if coroutines else asyncio.get_running_loop().run_in_executor(threads, chain)
        expect(await running, STEPS, "Finished steps")

    with collector(tuned):
        return await keep_busy(run, lanes, seconds)


if __name__ == "__main__":
    DBOS(config={"name": "bench", "system_database_url": os.environ["DATABASE_URL"], "log_level": "WARNING"})
    DBOS.launch()
    uvloop.run(serve_jobs(no_ops))
    DBOS.destroy()
