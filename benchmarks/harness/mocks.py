"""The member and the model that every contender calls: one cheap server, which checks and counts calls."""

import asyncio
import re
import sys
from collections import Counter
from functools import cache

import orjson
import uvloop
from aiohttp import web

from benchmarks.harness.work import Json, Task

USAGE = {"prompt_tokens": 100, "completion_tokens": 50, "total_tokens": 150}
#: What a closed question is answered with, where it is on offer.
CHOICES = ("single", "single: writer", "writer", "related", "code", "(none)", "no")

calls: Counter[str] = Counter()
released = asyncio.Event()


def _json(content: object) -> web.Response:
    return web.Response(body=orjson.dumps(content), content_type="application/json")


async def member(request: web.Request) -> web.Response:
    body = orjson.loads(await request.read())
    task = Task.last_in(body["instructions"])
    if task is None or body["inputs"] != task.inputs:
        raise web.HTTPBadRequest(text="The step did not get its inputs.")
    calls["member"] += 1
    if task.seconds:
        await asyncio.sleep(task.seconds)
    return _json({"output": task.output})


async def model(request: web.Request) -> web.StreamResponse:
    body = orjson.loads(await request.read())
    prompt = "\n".join(str(message["content"]) for message in body["messages"])
    calls["model"] += 1
    task = Task.last_in(prompt)
    if shape := body.get("response_format"):
        text = orjson.dumps(_decide(shape["json_schema"]["schema"]["properties"], prompt)).decode()
    elif prompt.startswith("You write one cell"):
        text = re.findall(r"```python.*?```", body["messages"][-1]["content"], re.DOTALL)[-1]
    elif task is None:
        text = "Go on, please."
    elif all(needed in prompt for needed in task.inputs.values()):
        text = task.output
    else:
        raise web.HTTPBadRequest(text="The step did not get its inputs.")
    if task and task.id == "held":
        await released.wait()
    if body.get("stream"):
        return await _stream(request, text, task.seconds if task else 0)
    choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": "stop"}
    return _json(_envelope("chat.completion", [choice], usage=USAGE))


def _decide(fields: Json, prompt: str) -> Json:
    if "steps" in fields:
        return _notebook(int(re.findall(r"Count to (\d+)", prompt)[-1]))
    stated = dict(re.findall(r"My (item\d+) is (K\d+)", prompt))
    return {
        name: next((word for word in CHOICES if word in field.get("enum", ())), stated.get(name, "none"))
        for name, field in fields.items()
    }


def _notebook(cells: int) -> Json:
    steps = [
        {
            "id": f"s{n}",
            "title": f"Count {n}",
            "instructions": "Add one.",
            "sketch": f"x{n} = {f'x{n - 1} + 1' if n > 1 else 1}\nprint(x{n})",
            "needs": [f"s{n - 1}" if n > 1 else "request"],
        }
        for n in range(1, cells + 1)
    ]
    return {
        "title": "Counting",
        "summary": "Counts.",
        "steps": steps,
        "datasets": ["none"],
        "papers": ["none"],
    }


def _envelope(kind: str, choices: list[Json], **more: object) -> Json:
    return {"id": "chatcmpl-1", "object": kind, "created": 1, "model": "mock", "choices": choices, **more}


@cache
def _chunks(text: str) -> list[bytes]:
    def event(choices: list[Json], **more: object) -> bytes:
        return b"data: %s\n\n" % orjson.dumps(_envelope("chat.completion.chunk", choices, **more))

    def chunk(finish: str | None = None, **delta: str) -> bytes:
        return event([{"index": 0, "delta": delta, "finish_reason": finish}])

    first, *words = [chunk(content=word) for word in re.findall(r"\s*\S+", text)]
    ending = chunk("stop") + event([], usage=USAGE) + b"data: [DONE]\n\n"
    return [chunk(role="assistant", content="") + first, *words, ending]


async def _stream(request: web.Request, text: str, seconds: float) -> web.StreamResponse:
    """The first word leaves at once, and the others are spread over `seconds`."""
    response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
    await response.prepare(request)
    *chunks, ending = _chunks(text)
    for chunk in chunks:
        await response.write(chunk)
        await asyncio.sleep(seconds / len(chunks))
    await response.write_eof(ending)
    return response


async def count(request: web.Request) -> web.Response:
    return _json(calls)


async def release(request: web.Request) -> web.Response:
    released.set()
    released.clear()
    return _json({})


if __name__ == "__main__":
    app = web.Application()
    app.add_routes(
        [
            web.post("/member", member),
            web.post("/v1/chat/completions", model),
            web.post("/calls", count),
            web.post("/release", release),
        ]
    )
    web.run_app(
        app,
        host="127.0.0.1",
        port=int(sys.argv[1]),
        backlog=4096,
        access_log=None,
        shutdown_timeout=0.1,
        loop=uvloop.new_event_loop(),
    )
