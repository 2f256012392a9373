"""The same work in LangGraph: graphs compiled once, on uvloop, with its Postgres checkpointer."""

import json
import operator
import os
from collections.abc import Awaitable, Callable, Mapping
from functools import cache, partial
from itertools import pairwise
from typing import Annotated, Any, TypedDict, cast
from uuid import uuid4

import aiohttp
import uvloop
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver
from langgraph.graph import END, START, StateGraph
from openai import DefaultAioHttpClient
from psycopg.rows import dict_row
from psycopg_pool import AsyncConnectionPool

from benchmarks.contenders.jobs import collector, serve_jobs
from benchmarks.harness.work import REPLY, STEPS, Json, Task, chain, expect, keep_busy

#: As many lines as Planloom keeps for a prompt.
LINES_KEPT = 9
ROUTE = {
    "type": "object",
    "properties": {"route": {"type": "string", "enum": ["small_talk", "single", "plan"]}},
    "required": ["route"],
    "additionalProperties": False,
}


class Count(TypedDict):
    done: int


class Outputs(TypedDict):
    outputs: Annotated[dict[str, str], operator.or_]


class Talk(TypedDict):
    lines: Annotated[list[dict[str, str]], lambda old, new: [*old, *new][-LINES_KEPT:]]
    route: str


def in_a_row(state: Any, nodes: Mapping[str, Any], saver: Any) -> Any:
    builder = StateGraph(state)
    for name, node in nodes.items():
        builder.add_node(name, node)
    for source, target in pairwise([START, *nodes, END]):
        builder.add_edge(source, target)
    return builder.compile(checkpointer=saver)


def thread(id: object = None) -> Json:
    return {"configurable": {"thread_id": str(id or uuid4())}}


class Graphs:
    def __init__(self, savers: Mapping[str, Any], http: aiohttp.ClientSession, mocks: str) -> None:
        self._savers, self._http, self._mocks = savers, http, mocks
        model = partial(
            ChatOpenAI,
            model="mock",
            base_url=f"{mocks}/v1",
            api_key="none",
            # What the OpenAI SDK advises for concurrency, and what Planloom uses.
            http_async_client=DefaultAioHttpClient(),
        )
        self._model = model(stream_usage=True)
        shape = {"type": "json_schema", "json_schema": {"name": "route", "schema": ROUTE, "strict": True}}
        # In the request as it is, which spares it the SDK's slower parsing path.
        self._router = model(disable_streaming=True, extra_body={"response_format": shape})
        self._runner = cache(self._compile)

    async def run(
        self,
        work: str,
        lanes: int,
        seconds: float,
        saver: str = "pool",
        durability: str = "async",
        tuned: bool = False,
        size: int = 200,
        state: str = "one key",
    ) -> int:
        run = self._runner(work, saver, durability, size, state)
        with collector(tuned):
            return await keep_busy(run, lanes, seconds)

    def _compile(
        self, work: str, saver: str, durability: str, size: int, state: str
    ) -> Callable[[int], Awaitable[None]]:
        if work == "replies":
            return self._replies(self._savers[saver], durability)
        tasks = chain(size)
        call = self._call_member if work == "member" else self._call_model
        schema: Any
        nodes: Json
        start: Json
        wanted: Json
        if work == "no_ops":
            schema, start, wanted = Count, {"done": 0}, {"done": STEPS}
            nodes = {task.id: _no_op for task in tasks}
        elif state == "one key":
            schema, start, wanted = Outputs, {"outputs": {}}, {"outputs": {t.id: t.output for t in tasks}}
            nodes = {task.id: partial(_add_output, call, task) for task in tasks}
        else:
            # A bare string would be copied into every checkpoint. A list is stored once, as a blob.
            schema = cast(Any, TypedDict)("Keys", {task.id: list[str] for task in tasks})
            start, wanted = {}, {task.id: [task.output] for task in tasks}
            nodes = {f"do_{task.id}": partial(_set_key, call, task) for task in tasks}
        graph = in_a_row(schema, nodes, self._savers[saver])

        async def run(lane: int) -> None:
            expect(await graph.ainvoke(start, thread(), durability=durability), wanted, "The final state")

        return run

    async def _call_member(self, task: Task, inputs: dict[str, str]) -> str:
        body = {"step": task.id, "request": "A plan", "instructions": task.instructions, "inputs": inputs}
        async with self._http.post(f"{self._mocks}/member", json=body, raise_for_status=True) as answer:
            return str((await answer.json())["output"])

    async def _call_model(self, task: Task, inputs: dict[str, str]) -> str:
        request = "\n\n".join([*inputs.values(), task.instructions])
        return str((await self._model.ainvoke([("system", "Be brief."), ("user", request)])).content)

    def _replies(self, saver: Any, durability: str) -> Callable[[int], Awaitable[None]]:
        async def route(state: Talk) -> Json:
            answer = await self._router.ainvoke([("system", "Route the message."), *state["lines"]])
            return {"route": json.loads(answer.content)["route"]}

        async def reply(state: Talk) -> Json:
            expect(state["route"], "single", "The route")
            answer = await self._model.ainvoke([("system", "Be brief."), *state["lines"]])
            return {"lines": [{"role": "assistant", "content": answer.content}]}

        graph, talk = in_a_row(Talk, {"choose": route, "reply": reply}, saver), uuid4()

        async def run(lane: int) -> None:
            said = {"lines": [{"role": "user", "content": REPLY.instructions}]}
            stream = graph.astream(
                said, thread(f"{talk}-{lane}"), stream_mode="messages", durability=durability
            )
            pieces = [chunk.content async for chunk, about in stream if about["langgraph_node"] == "reply"]
            expect(("".join(pieces), len(pieces) > 1), (REPLY.output, True), "The streamed reply")

        return run


Call = Callable[[Task, dict[str, str]], Awaitable[str]]


async def _no_op(state: Count) -> Count:
    return {"done": state["done"] + 1}


async def _add_output(call: Call, task: Task, state: Any) -> Json:
    return {"outputs": {task.id: await call(task, {need: state["outputs"][need] for need in task.needs})}}


async def _set_key(call: Call, task: Task, state: Any) -> Json:
    return {task.id: [await call(task, {need: state[need][0] for need in task.needs})]}


async def main(database: str, mocks: str) -> None:
    options = {"autocommit": True, "prepare_threshold": 0, "row_factory": dict_row}
    pool: Any = AsyncConnectionPool(database, min_size=10, kwargs=options, open=False)
    async with (
        pool,
        AsyncPostgresSaver.from_conn_string(database) as single,
        AsyncPostgresSaver.from_conn_string(database, pipeline=True) as pipeline,
        aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as http,
    ):
        await single.setup()
        savers = {"connection": single, "pipeline": pipeline, "pool": AsyncPostgresSaver(pool)}
        await serve_jobs(Graphs(savers, http, mocks).run)


if __name__ == "__main__":
    uvloop.run(main(os.environ["DATABASE_URL"], os.environ["MOCKS_URL"]))
