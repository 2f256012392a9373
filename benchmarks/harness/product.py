"""Planloom as shipped, in production mode: 20 tenants with default limits, a web process and a worker."""

import asyncio
import sys
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import orjson

from benchmarks.harness.client import PATIENCE, Api, Chat
from benchmarks.harness.rig import Rig, Server
from benchmarks.harness.work import STEPS, TENANTS, Json, NotDone, chain

T = TypeVar("T")

PLANLOOM = Path(sys.executable).with_name("planloom")
#: The steps of the short and the long storyline.
STORYLINES = (5, 50)


def bundle(mocks: str, tenants: int = TENANTS, prefix: str = "t") -> Json:
    members = [
        {"name": "writer", "skills": ["Writes summaries"], "instructions": "Be brief."},
        {"name": "service", "skills": ["Looks things up"], "url": f"{mocks}/member", "idempotent": True},
    ]
    roomy = {"max_steps": 500, "max_depth": 500, "max_parallel": 500, "max_runs": 2000}
    agents: list[Json] = [
        {"slug": "team", "kind": "team", "members": members, "settings": {"max_depth": STEPS}},
        {"slug": "large", "kind": "team", "members": members, "settings": roomy},
        {"slug": "analyst", "kind": "notebook", "settings": roomy},
        *map(_guide, STORYLINES),
    ]
    tenant = {
        "tier": "pro",
        "private_hosts": ["127.0.0.1"],
        "models": dict.fromkeys(("chat", "quick", "planning"), "mock"),
        "agents": agents,
    }
    return {
        "endpoints": [{"name": "mock", "api": "openai", "base_url": f"{mocks}/v1", "model": "mock"}],
        "tenants": [{**tenant, "slug": f"{prefix}{n}"} for n in range(tenants)],
    }


def _guide(length: int) -> Json:
    steps = [
        {
            "id": f"s{n}",
            "title": f"Step {n}",
            "needs": [f"s{n - 1}"] if n else [],
            "instructions": "Ask for the code.",
            "checklist": [{"id": f"item{n}", "label": f"Code of item{n}"}],
        }
        for n in range(length)
    ]
    storyline = {"slug": "codes", "start": "always", "title": "Codes", "steps": steps}
    return {"slug": f"guide{length}", "kind": "guide", "remit": "Collect codes.", "storylines": [storyline]}


@dataclass(frozen=True)
class Installation:
    """A furnished database, on which nothing runs yet."""

    rig: Rig
    database: str
    keys: list[str]
    env: dict[str, str]

    async def command(self, *arguments: str | Path) -> str:
        return await _output_of(self.rig.environment(**self.env), PLANLOOM, *arguments)

    def count(self, rows: str) -> int:
        return self.rig.count(self.database, rows)


async def _output_of(env: dict[str, str], *command: str | Path) -> str:
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(*command, env=env, stdout=pipe, stderr=pipe)
    output, errors = await process.communicate()
    if process.returncode:
        raise NotDone(f"{' '.join(map(str, command))} failed:\n{(output + errors).decode()[-3000:]}")
    return output.decode()


async def install(rig: Rig) -> Installation:
    """Each benchmark gets a copy of one template, so that none inherits another's rows."""
    serial = next(rig.serials)
    env = {
        "REDIS_URL": f"{rig.redis.url[:-1]}{serial % 16}",
        "PLANLOOM_SECRET_KEY": "for benchmarks only " * 3,
    }
    if rig.template is None:
        template, path = rig.postgres.new_database(), rig.folder / "bundle.json"
        path.write_bytes(orjson.dumps(described := bundle(rig.mocks.url)))
        printed = await _output_of(
            rig.environment(**env, DATABASE_URL=template),
            *(sys.executable, "-m", "benchmarks.harness.furnishing", path),
            *(tenant["slug"] for tenant in described["tenants"]),
        )
        rig.template = template, printed.split()
    template, keys = rig.template
    name = template.rpartition("/")[2]
    rig.query(rig.postgres.superuser_url, f"CREATE DATABASE {name}_{serial} TEMPLATE {name} OWNER {name}")
    database = f"{template}_{serial}"
    return Installation(rig, database, keys, {**env, "DATABASE_URL": database})


@dataclass(frozen=True)
class Product:
    installation: Installation
    web: Server
    worker: Server
    apis: list[Api]

    async def chat(self, lane: int = 0, agent: str = "team", **fields: object) -> Chat:
        """A new conversation of the lane's tenant, with its socket open."""
        return await (await self.apis[lane % TENANTS].converse(agent, **fields)).listen()

    async def chats(self, count: int, agent: str = "team") -> list[Chat]:
        return await few_at_a_time(lambda lane: self.chat(lane, agent), range(count))

    async def caught_up(self) -> None:
        """Waits for the web process's cataloguing, which trails each turn."""
        async with asyncio.timeout(PATIENCE):
            while self.installation.count("execution_backlog"):  # noqa: ASYNC110
                await asyncio.sleep(0.25)
        await self.installation.rig.meter.settle()


async def few_at_a_time(make: Callable[[int], Awaitable[T]], numbers: Iterable[int]) -> list[T]:
    room = asyncio.Semaphore(10)

    async def one(number: int) -> T:
        async with room:
            return await make(number)

    return await asyncio.gather(*map(one, numbers))


@asynccontextmanager
async def running(installation: Installation, command: str) -> AsyncIterator[Server]:
    rig, name = installation.rig, {"serve": "web", "worker": "worker"}[command]
    env = rig.environment(**installation.env)
    with rig.serve(name, lambda port: [PLANLOOM, command, "--port", str(port)], env) as server:
        async with rig.http.get(f"{server.url}/healthz") as answer:
            answer.raise_for_status()
        yield server


@asynccontextmanager
async def open_product(rig: Rig) -> AsyncIterator[Product]:
    installation = await install(rig)
    async with AsyncExitStack() as stack:
        worker = await stack.enter_async_context(running(installation, "worker"))
        web = await stack.enter_async_context(running(installation, "serve"))
        apis = [Api(rig.http, web.url, key) for key in installation.keys]
        for api in apis:
            stack.push_async_callback(api.hang_up)
        product = Product(installation, web, worker, apis)
        # The first call prepares the endpoint, and shows that the worker is at work.
        await (await product.chat()).run_plan(chain()[:1], "writer")
        await rig.meter.settle()
        yield product
