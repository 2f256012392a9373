"""The chain in LangGraph, compiled once, with its Postgres checkpointer in each of its usual set-ups."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import partial
from importlib.metadata import version
from itertools import pairwise
from typing import Any, TypedDict
from uuid import uuid4

from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver
from langgraph.graph import END, START, StateGraph
from psycopg.rows import dict_row
from psycopg_pool import AsyncConnectionPool


class State(TypedDict):
    done: int


async def _no_op(state: State) -> State:
    return {"done": state["done"] + 1}


@asynccontextmanager
async def langgraph_chains(
    steps: int, database: str
) -> AsyncIterator[dict[str, Callable[[int], Awaitable[None]]]]:
    builder = StateGraph(State)
    names = [f"s{number}" for number in range(steps)]
    for name in names:
        builder.add_node(name, _no_op)
    for source, target in pairwise([START, *names, END]):
        builder.add_edge(source, target)

    async def chain(graph: Any, durability: str, lane: int) -> None:
        config = {"configurable": {"thread_id": str(uuid4())}}
        if await graph.ainvoke({"done": 0}, config, durability=durability) != {"done": steps}:
            raise RuntimeError("LangGraph did not run every step.")

    options = {"autocommit": True, "prepare_threshold": 0, "row_factory": dict_row}
    pool: Any = AsyncConnectionPool(database, min_size=10, kwargs=options, open=False)
    async with pool, AsyncPostgresSaver.from_conn_string(database) as single:
        await single.setup()
        savers = {"one connection": single, "pool": AsyncPostgresSaver(pool)}
        # "async", its default, runs ahead of its checkpoints. "sync" waits for each, as Planloom always does.
        yield {
            f"LangGraph {version('langgraph')}, {name}, {durability}": partial(
                chain, builder.compile(checkpointer=saver), durability
            )
            for name, saver in savers.items()
            for durability in ("async", "sync")
        }
