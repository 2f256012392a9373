"""Everyday work at a usual size and at ten times that. None may grow faster than its size."""

import asyncio
from collections.abc import Iterator
from dataclasses import replace

import orjson
import psutil

from benchmarks.harness.client import PATIENCE, Chat
from benchmarks.harness.figures import Row
from benchmarks.harness.meter import family
from benchmarks.harness.product import STORYLINES, Product, open_product
from benchmarks.harness.rig import Rig
from benchmarks.harness.work import REPLY, Json, chain, expect

REPEATS = 5


class Tenfold:
    """Rows that set ten times a size against that size."""

    def __init__(self, rig: Rig, usual: int, things: str) -> None:
        self._rig = rig
        self.sizes = {f"{size:,} {things}": size for size in (10 * usual, usual)}

    def row(self, title: str, per: str = "call", target: float = 10) -> Row:
        return self._rig.row(title, list(self.sizes), per=per, target=target)

    def interleaved(self) -> Iterator[tuple[str, int]]:
        return self._rig.interleaved(list(self.sizes.items()), at_most=3)


async def long_conversation(product: Product, turns: int, **fields: object) -> Chat:
    """Every other turn is a plan of ten steps."""
    chat = await product.chat(0, "team", **fields)
    for turn in range(turns):
        await (chat.run_plan(chain()) if turn % 2 else chat.ask(REPLY))
    return chat


async def reconnect(rig: Rig) -> None:
    """Reconnecting to a conversation, with none of its messages and with all of them."""
    scale = Tenfold(rig, rig.size(20, 4), "turns")
    async with open_product(rig) as product:
        chats = {label: await long_conversation(product, turns) for label, turns in scale.sizes.items()}
        for title, kept in (("Reconnect from the start", False), ("Reconnect with nothing missed", True)):
            row, sent = scale.row(title), {}
            for label, turns in scale.interleaved():
                messages = turns // 2 * 3
                async with rig.meter.lap(row, label, REPEATS):
                    for _ in range(REPEATS):
                        again = await replace(chats[label]).listen(after=messages * kept)
                        expect(len(again.snapshot["messages"]), 0 if kept else messages, "Messages")
                        await again.socket.close()
                sent[label] = len(orjson.dumps(again.snapshot))
            row.notes = [f"The snapshot of {label}: {size:,} bytes" for label, size in sent.items()]


async def guided(rig: Rig) -> None:
    """A guided turn that ticks an item, in a short and a long storyline."""
    scale = Tenfold(rig, min(STORYLINES), "steps")
    row = scale.row("A guided turn", "turn", target=1.2)
    async with open_product(rig) as product:
        for label, steps in scale.interleaved():
            chat = await product.chat(0, f"guide{steps}")
            turns = rig.size(steps, min(STORYLINES))
            async with rig.meter.lap(row, label, turns):
                for n in range(turns):
                    await chat.say(f"My item{n} is K{7000 + n}")
                    reply = await chat.reply()
                    expect(reply.plan["progress"]["done"], n + 1, "Steps done")


async def _project(product: Product) -> tuple[str, Chat]:
    id = (await product.apis[0].call("POST", "/projects", {"name": "Counting"}))["id"]
    return f"/projects/{id}", await product.chat(0, "analyst", project=id)


async def _give(chat: Chat, plan: Json, verdict: str) -> Json:
    body = {"verdict": verdict, "revision": plan["revision"]}
    return dict(await chat.api.call("POST", f"/plans/{plan['id']}/verdict", body, token=chat.token))


async def _draft(chat: Chat, cells: int) -> Json:
    await chat.say(f"Count to {cells}", plan=True)
    plan = await chat.stage("review")
    expect(len(plan["steps"]), cells, "Drafted steps")
    await chat.reply()
    return plan


async def notebook(rig: Rig) -> None:
    """Drafting a notebook plan, a verdict on it, and building, running and exporting its cells."""
    scale = Tenfold(rig, rig.size(5, 2), "cells")
    titles = ("Draft a notebook plan", "A verdict", "Build a notebook", "Run it on a new kernel", "Export it")
    drafting, verdict, building, running, export = map(scale.row, titles)
    async with open_product(rig) as product:
        for label, cells in scale.interleaved():
            path, chat = await _project(product)
            async with rig.meter.lap(drafting, label):
                plan = await _draft(chat, cells)
            # The one verdict that sets off no work, which would be timed along with it.
            async with rig.meter.lap(verdict, label):
                expect((await _give(chat, plan, "discard"))["stage"], "cancelled", "The stage")
            chat = await product.chat(0, "analyst", project=path.rpartition("/")[2])
            plan = await _draft(chat, cells)
            async with rig.meter.lap(building, label):
                await _give(chat, plan, "build_only")
                await chat.stage("built")
            async with rig.meter.lap(running, label):
                await _give(chat, plan, "execute")
                await chat.stage("complete")
            async with rig.meter.lap(export, label):
                exported = await chat.api.call("GET", f"{path}/notebook")
            printed = ["".join(out["text"]) for cell in exported["cells"] for out in cell.get("outputs", ())]
            expect(printed, [f"{n}\n" for n in range(1, cells + 1)], "What the cells printed")
            await chat.api.call("POST", f"{path}/restart")
            # A kernel's CPU time vanishes with it, which must not happen during a lap.
            await asyncio.to_thread(psutil.wait_procs, family(product.worker.process)[1:], timeout=3)


async def output(rig: Rig) -> None:
    """A cell that prints a great deal, from Run until its output has been fetched."""
    scale = Tenfold(rig, rig.size(4000, 1000), "lines of 100 bytes")
    row = scale.row("Large cell output")
    async with open_product(rig) as product:
        path, chat = await _project(product)
        cells = {}
        for label, lines in scale.sizes.items():
            source = f"for n in range({lines}):\n    print(f'{{n:099}}')"
            cells[label] = (await chat.api.call("POST", f"{path}/cells", {"source": source}))["id"]
        for label, lines in scale.interleaved():
            async with rig.meter.lap(row, label), asyncio.timeout(PATIENCE):
                view = await chat.api.call("POST", f"{path}/run", {"scope": "one", "cell": cells[label]})
                started = view["version"]
                while view["version"] <= started or view["activity"]:
                    view = (await chat.socket.next()).get("notebook", view)
                run = next(cell["run"] for cell in view["cells"] if cell["id"] == cells[label])
                fetched = await chat.api.call("GET", f"{path}/outputs/{run}")
            printed = "".join("".join(each["text"]) for each in fetched["outputs"])
            expect(printed, "".join(f"{n:099}\n" for n in range(lines)), "What the cell printed")
