"""Starts LangGraph's process, names its set-ups, and checks that it stored its checkpoints."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from benchmarks.harness.rig import Rig, Server
from benchmarks.harness.work import STEPS, Json, expect

#: "async", the default, runs ahead of its checkpoints. "sync" waits for each, as Planloom always does.
POOLED: dict[str, Json] = {"LangGraph, pool": {}, "LangGraph, pool, sync": {"durability": "sync"}}
SET_UPS: dict[str, Json] = {
    **POOLED,
    "LangGraph, one connection": {"saver": "connection"},
    "LangGraph, pipeline": {"saver": "pipeline"},
}
TUNED: dict[str, Json] = {"LangGraph, pool, Planloom's GC tuning": {"tuned": True}}
ASIDES: dict[str, Json] = {**TUNED, "LangGraph, saving only at exit": {"durability": "exit"}}


@dataclass
class LangGraph:
    server: Server
    database: str
    checkpoints: int = 0

    async def run(self, work: str, **job: object) -> int:
        runs = int(await self.server.ask("run", work=work, **job))
        # One for the input, one for the start, and one for each node.
        each = 1 if job.get("durability") == "exit" else 2 + (2 if work == "replies" else STEPS)
        self.checkpoints += runs * each
        return runs


@contextmanager
def open_langgraph(rig: Rig) -> Iterator[LangGraph]:
    database = rig.postgres.new_database()
    env = {"DATABASE_URL": database, "MOCKS_URL": rig.mocks.url}
    with rig.module("LangGraph", "contenders.langgraph_graphs", **env) as server:
        yield (langgraph := LangGraph(server, database))
        expect(rig.count(database, "checkpoints"), langgraph.checkpoints, "LangGraph's stored checkpoints")
