"""Bytes on disk and in memory."""

import asyncio
from collections import Counter

from benchmarks.harness.client import PATIENCE
from benchmarks.harness.figures import Row, number
from benchmarks.harness.langgraph import open_langgraph
from benchmarks.harness.meter import megabytes
from benchmarks.harness.product import Product, few_at_a_time, open_product
from benchmarks.harness.rig import Rig
from benchmarks.harness.work import REPLY, TENANTS, Task, chain, expect

OUTPUT_BYTES = 2048
STATES = {"LangGraph, outputs under one key": "one key", "LangGraph, a key for each step": "a key each"}
IDLE_SECONDS = 3


def _table_sizes(rig: Rig, database: str) -> Counter[str]:
    """With indexes and TOAST, and without the dead rows that autovacuum would reclaim."""
    tables = dict(rig.query(database, "SELECT relname, relid FROM pg_stat_user_tables"))
    rig.query(database, f"VACUUM FULL {', '.join(tables)}")
    sizes = "SELECT relname, pg_total_relation_size(relid) FROM pg_stat_user_tables"
    return Counter(dict(rig.query(database, sizes)))


def _record(row: Row, label: str, grown: Counter[str], plans: int) -> None:
    row.series[label].values.append(grown.total() / plans / 1000)
    parts = (f"{table} {number(size / plans / 1000)}" for table, size in grown.most_common(4))
    row.notes.append(f"{label}: {', '.join(parts)}")


async def storage(rig: Rig) -> None:
    """Stored bytes for a plan with ten 2 KB outputs, against LangGraph."""
    title = "Stored for a plan with ten 2 KB outputs"
    row = rig.row(title, ["Planloom", *STATES], unit="KB", per="plan", target=0.5, peers=True)
    plans, tasks = rig.size(200, 40), chain(OUTPUT_BYTES)
    async with open_product(rig) as product:
        database = product.installation.database

        async def run(lane: int) -> None:
            await (await product.chat(lane)).run_plan(tasks)

        before = _table_sizes(rig, database)
        await few_at_a_time(run, range(plans))
        await product.caught_up()
        _record(row, "Planloom", _table_sizes(rig, database) - before, plans)
    with open_langgraph(rig) as langgraph:
        for label, state in STATES.items():
            before = _table_sizes(rig, langgraph.database)
            runs = await langgraph.run("member", lanes=plans, seconds=0, size=OUTPUT_BYTES, state=state)
            _record(row, label, _table_sizes(rig, langgraph.database) - before, runs)


async def idle(rig: Rig) -> None:
    """The memory of a web process with 10,000 idle sockets, each on its own conversation."""
    count = rig.size(10_000, 500)
    opening = rig.row(f"Starting {count:,} conversations, each with a socket", per="socket")
    row = rig.row(f"A web process with {count:,} idle sockets", unit="MB", per="idle second", target=600)
    async with open_product(rig) as product:
        before = megabytes(product.web.process)
        async with rig.meter.lap(opening, "Planloom", count, warm_up=False):
            chats = await product.chats(count)
        await product.caught_up()
        after = await _at_rest(rig, row, product, "web")
        row.notes.append(f"{number(before)} MB before; {number(1000 * (after - before) / count)} KB a socket")
        expect(sum(chat.socket.is_open for chat in chats), count, "Open sockets")
        for chat in chats[:: count // 10]:
            await chat.ask(REPLY)


async def waiting(rig: Rig) -> None:
    """The memory of a worker with 1,000 plans that each wait on a model."""
    count, held = rig.size(1000, 100), Task("held")
    row = rig.row(
        f"A worker with {count:,} steps waiting on models", unit="MB", per="idle second", target=400
    )
    async with open_product(rig) as product:
        chats = await product.chats(5 * TENANTS)
        before, calls = megabytes(product.worker.process), await rig.calls_to("model")
        try:
            await few_at_a_time(lambda n: chats[n % len(chats)].submit([held], "writer"), range(count))
            async with asyncio.timeout(PATIENCE):
                while await rig.calls_to("model") - calls < count:  # noqa: ASYNC110
                    await asyncio.sleep(0.1)
            after = await _at_rest(rig, row, product, "worker")
        finally:
            await rig.mocks.ask("release")
        row.notes.append(f"{number(before)} MB before; {number(1000 * (after - before) / count)} KB a step")
        for n in range(count):
            expect((await chats[n % len(chats)].reply()).text, held.output, "The reply")
        expect(await rig.calls_to("model") - calls, count, "Calls to the model")


async def _at_rest(rig: Rig, row: Row, product: Product, name: str) -> float:
    await rig.meter.settle()
    async with rig.meter.lap(
        row, "Planloom", IDLE_SECONDS, warm_up=False, trail=lambda: asyncio.sleep(0)
    ) as lap:
        await asyncio.sleep(IDLE_SECONDS)
        lap.value = resident = megabytes((product.web if name == "web" else product.worker).process)
    return resident
