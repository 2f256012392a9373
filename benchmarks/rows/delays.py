"""What Planloom adds to time that is the members' or the model's own."""

import asyncio
import json
import time
from dataclasses import replace
from graphlib import TopologicalSorter
from random import Random
from statistics import median

from benchmarks.harness.client import Chat
from benchmarks.harness.figures import Row, number, percentile
from benchmarks.harness.product import open_product
from benchmarks.harness.rig import Rig
from benchmarks.harness.work import TENANTS, Task, expect

#: An engine that waits for a whole level takes nearly twice this plan's critical path.
LOPSIDED = [
    Task("a", seconds=0.1),
    Task("b", seconds=1),
    Task("c", ("a",), seconds=1),
    Task("d", ("b", "c")),
]


def critical_path(tasks: list[Task]) -> float:
    named, ends = {task.id: task for task in tasks}, dict[str, float]()
    for id in TopologicalSorter({task.id: task.needs for task in tasks}).static_order():
        ends[id] = named[id].seconds + max((ends[need] for need in named[id].needs), default=0)
    return max(ends.values())


def _generated(steps: int) -> list[Task]:
    random = Random(steps)
    return [
        Task(
            f"s{n}",
            tuple(f"s{need}" for need in random.sample(range(n), min(n, random.randint(0, 3)))),
            seconds=random.lognormvariate(0, 1),
        )
        for n in range(steps)
    ]


def _shapes(rig: Rig) -> dict[str, list[Task]]:
    shapes = {"lopsided": LOPSIDED, **{f"generated-{steps}": _generated(steps) for steps in (10, 20, 40)}}
    for line in (rig.data / "shapes.jsonl").read_bytes().splitlines() if rig.data else ():
        if line.strip():
            shape = json.loads(line)
            shapes[shape["id"]] = [
                Task(s["id"], tuple(s["needs"]), seconds=s["seconds"]) for s in shape["steps"]
            ]
    return shapes


async def uneven(rig: Rig) -> None:
    """Uneven plans, and those of shapes.jsonl, against their critical paths."""
    seconds, plans = rig.size(3.0, 1.0), []
    for name, tasks in _shapes(rig).items():
        scale = seconds / critical_path(tasks)
        scaled = [replace(task, seconds=round(task.seconds * scale, 4)) for task in tasks]
        title = f"Over a critical path of {seconds:g} s: {name}, {len(tasks)} steps"
        plans.append((rig.row(title, unit="%", per="plan", target=3), scaled))

    async def run(place: int, row: Row, tasks: list[Task], chat: Chat) -> None:
        # Side by side to save time, but apart, so that they neither begin nor end in one heap.
        await asyncio.sleep(place * seconds / 15)
        started = time.perf_counter()
        await chat.run_plan(tasks)
        row.subject.values.append(100 * ((time.perf_counter() - started) / critical_path(tasks) - 1))

    worst = rig.row("Over the critical path: the worst of those", unit="%", per="step", target=3)
    steps = sum(len(tasks) for _, tasks in plans)
    async with open_product(rig) as product:
        chats = await product.chats(len(plans), "large")
        for label in rig.interleaved(["Planloom"]):
            before = await rig.calls_to("member")
            async with rig.meter.lap(worst, label, steps) as lap:
                await asyncio.gather(*(run(n, row, tasks, chats[n]) for n, (row, tasks) in enumerate(plans)))
                lap.value = max(row.subject.values[-1] for row, _ in plans)
            expect(await rig.calls_to("member") - before, steps, "Calls to the member")
    for row, _ in plans:
        del row.subject.values[0]


async def first_word(rig: Rig) -> None:
    """From sending a message to its reply's first streamed word, on a model that answers at once."""
    row = rig.row("Message sent to first streamed word: p95", per="turn", target=50)
    reply, turns, middles = Task("reply", size=40, seconds=0.02), rig.size(40, TENANTS), []
    async with open_product(rig) as product:
        chats = await product.chats(TENANTS)
        for label in rig.interleaved(["Planloom"]):
            async with rig.meter.lap(row, label, turns) as lap:
                waits = []
                for turn in range(turns):
                    sent = time.perf_counter()
                    waits.append(1000 * ((await chats[turn % TENANTS].ask(reply)).first_word_at - sent))
                    await asyncio.sleep(0.02)
                lap.value = percentile(waits, 0.95)
            middles.append(median(waits))
    row.notes.append(f"Median: {number(median(middles[1:]))} ms")
