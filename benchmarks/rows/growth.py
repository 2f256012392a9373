"""Whether a call slows down as its conversation, or the whole database, grows."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace

from benchmarks.harness.client import Chat
from benchmarks.harness.product import Product, few_at_a_time, open_product
from benchmarks.harness.rig import Rig
from benchmarks.harness.work import TENANTS, Json, Task, chain, expect

SHORT = Task("reply", size=40)
TURNS_TIMED = 10
COPIED = ("execution_stream", "execution_event", "execution_entry", "tenants_modelcall")


async def turns(rig: Rig) -> None:
    """Turn 500 of a conversation against turn 10."""
    late = rig.size(500, 60)
    kinds: dict[str, Callable[[Chat], Awaitable[object]]] = {
        "A streamed reply": lambda chat: chat.ask(SHORT),
        "A plan": lambda chat: chat.run_plan(chain()[:2]),
    }
    async with open_product(rig) as product:

        async def grown(to: int) -> Chat:
            chat = await product.chat()
            for turn in range(to - 1):
                await list(kinds.values())[turn % 2](chat)
            return chat

        old = await grown(late)
        for kind, take in kinds.items():
            labels = [f"from turn {late}", "from turn 10"]
            row = rig.row(f"{kind}, late in a conversation", labels, per="turn", target=1.2)
            for label in rig.interleaved(labels):
                chat = old if label == labels[0] else await grown(10)
                await rig.meter.settle()
                async with rig.meter.lap(row, label, TURNS_TIMED):
                    for _ in range(TURNS_TIMED):
                        await take(chat)


@dataclass(frozen=True)
class Subject:
    """A conversation with one plan, which is only read."""

    chat: Chat
    plan: Json
    #: One that is written to.
    busy: Chat

    async def get(self, path: str, key: str, length: int) -> None:
        expect(len((await self.chat.api.call("GET", path))[key]), length, f"The {key} of {path}")

    async def reconnect(self) -> None:
        again = await replace(self.chat).listen()
        expect(len(again.snapshot["messages"]), 3, "The snapshot's messages")
        await again.socket.close()

    async def read_events(self) -> None:
        await self.get(f"/plans/{self.plan['id']}/events", "results", self.plan["version"])


CALLS: dict[str, Callable[[Subject], Awaitable[object]]] = {
    "Start a conversation": lambda it: it.chat.api.converse(),
    "A streamed reply": lambda it: it.busy.ask(SHORT),
    "A plan": lambda it: it.busy.run_plan(chain()[:2]),
    "Get a conversation": lambda it: it.get(f"/conversations/{it.chat.id}", "messages", 3),
    "Get a plan": lambda it: it.get(f"/plans/{it.plan['id']}", "steps", len(chain())),
    "Get a plan's events": Subject.read_events,
    "List a user's conversations": lambda it: it.get("/conversations?user=subject", "results", 1),
    "Open a socket": Subject.reconnect,
}


async def fill(product: Product, events: int) -> int:
    """Holds real conversations until about that many events are stored. Returns how many are."""

    async def converse(lane: int) -> None:
        chat = await product.chat(lane, user=f"user-{lane}")
        await chat.ask(SHORT)
        await chat.run_plan(chain())
        await chat.socket.close()

    lanes = 0
    while (stored := product.installation.count("execution_event")) < events * 0.98:
        more = max((events - stored) * lanes // stored, 1) if lanes else TENANTS
        await few_at_a_time(converse, range(lanes, lanes := lanes + more))
    await product.caught_up()
    return stored


def _multiply(rig: Rig, database: str, times: int) -> None:
    """Copies every conversation under new ids and users. The copies are ballast, which nothing reads."""
    for table in COPIED:
        columns = rig.query(
            database,
            "SELECT quote_ident(column_name), data_type FROM information_schema.columns "
            f"WHERE table_name = '{table}' AND is_identity = 'NO' AND is_generated = 'NEVER'",
        )
        names, values = [name for name, _ in columns], [_copy_of(name, kind) for name, kind in columns]
        rig.query(
            database,
            f"INSERT INTO {table} ({', '.join(names)}) SELECT {', '.join(values)} "
            f"FROM generate_series(2, {times}) AS copy, {table}",
        )


def _copy_of(column: str, kind: str) -> str:
    if kind == "uuid":
        return f"md5({column}::text || copy)::uuid"
    return (
        f"CASE WHEN {column} > '' THEN {column} || '-' || copy ELSE '' END" if column == '"user"' else column
    )


async def events(rig: Rig) -> None:
    """Each kind of call with 1,000,000 events stored, against 10,000."""
    few, times, repeats = rig.size((10_000, 100, 25), (1000, 50, 5))
    async with open_product(rig) as large, open_product(rig) as small:
        subjects = {}
        for product in (large, small):
            database = product.installation.database
            await fill(product, few)
            if product is large:
                await asyncio.to_thread(_multiply, rig, database, times)
            await asyncio.to_thread(rig.query, database, "VACUUM ANALYZE")
            chat = await product.chat(user="subject")
            await chat.ask(SHORT)
            plan = await chat.run_plan(chain())
            label = f"{product.installation.count('execution_event'):,} events"
            subjects[label] = Subject(chat, plan, await product.chat())
        await asyncio.to_thread(rig.query, database, "CHECKPOINT")
        for name, call in CALLS.items():
            row = rig.row(f"{name}, in a large database", list(subjects), per="call", target=1.2)
            for label in rig.interleaved(list(subjects)):
                async with rig.meter.lap(row, label, repeats):
                    for _ in range(repeats):
                        await call(subjects[label])
