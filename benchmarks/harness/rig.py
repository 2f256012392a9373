"""What one run shares: PostgreSQL, Redis, the mocks, the processes that it starts, and its rows."""

import os
import sys
import tempfile
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any, Literal, TypeVar
from urllib.parse import urlsplit

import aiohttp
import orjson
import psutil
import psycopg

from benchmarks.harness.figures import Row, Series
from benchmarks.harness.meter import Meter
from benchmarks.harness.work import Json, NotDone
from planloom.demo.daemons import daemon, free_port, is_listening
from tests.support.services import Postgres, Redis

T = TypeVar("T")

# The shell's settings would change what is measured, or send a peer's traces away.
FOREIGN = ("PLANLOOM_", "OTEL_", "LANGSMITH_", "LANGCHAIN_", "OPENAI_", "DBOS_", "DATABASE_URL", "REDIS_URL")


@dataclass(frozen=True)
class Server:
    url: str
    process: psutil.Process
    http: aiohttp.ClientSession

    async def ask(self, path: str, **job: object) -> Any:
        async with self.http.post(f"{self.url}/{path}", data=orjson.dumps(job)) as answer:
            if answer.status != 200:
                raise NotDone(await answer.text())
            return orjson.loads(await answer.read())


@dataclass
class Rig:
    postgres: Postgres
    redis: Redis
    http: aiohttp.ClientSession
    folder: Path
    quick: bool
    rounds: int
    data: Path | None
    meter: Meter = field(default_factory=Meter)
    rows: list[Row] = field(default_factory=list)
    mocks: Server = field(init=False)
    #: A furnished database and its tenants' keys, once some benchmark has needed them.
    template: tuple[str, list[str]] | None = None
    serials: Iterator[int] = field(default_factory=count)

    def size(self, full: T, quick: T) -> T:
        return quick if self.quick else full

    def row(
        self,
        title: str,
        labels: Sequence[str] = ("Planloom",),
        *,
        per: str,
        unit: str = "ms",
        better: Literal["higher", "lower"] = "lower",
        target: float | None = None,
        asides: Sequence[str] = (),
        peers: bool = False,
    ) -> Row:
        series = {label: Series(aside=label in asides) for label in (*labels, *asides)}
        row = Row(title=title, unit=unit, per=per, better=better, target=target, peers=peers, series=series)
        self.rows.append(row)
        return row

    def interleaved(self, contenders: Sequence[T], *, at_most: int = sys.maxsize) -> Iterator[T]:
        """Everyone once for a warm-up and then once a round, each round starting with the next in line."""
        for round in range(1 + min(self.rounds, at_most)):
            first = round % len(contenders)
            yield from (*contenders[first:], *contenders[:first])

    def environment(self, **more: str) -> dict[str, str]:
        kept = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(FOREIGN) and not name.lower().endswith("_proxy")
        }
        # Without it, each start would compile every module again, as no installation does.
        kept.pop("PYTHONDONTWRITEBYTECODE", None)
        return {**kept, "PLANLOOM_HOME": str(self.folder / "home"), **more}

    @contextmanager
    def serve(
        self, name: str, command: Callable[[int], Sequence[str | Path]], env: dict[str, str]
    ) -> Iterator[Server]:
        """Runs the command for a free port, and meters its CPU under `name`."""
        port = free_port()
        log, arguments = self.folder / f"{port}.log", [str(each) for each in command(port)]
        others = set(psutil.Process().children())
        with daemon(arguments, log=log, ready=lambda: is_listening(port), env=env):
            new = set(psutil.Process().children()) - others
            process = next(each for each in new if str(port) in each.cmdline())
            self.meter.processes[process] = name
            try:
                yield Server(f"http://127.0.0.1:{port}", process, self.http)
            finally:
                del self.meter.processes[process]
                if "Traceback" in (written := log.read_text(errors="replace")):
                    print(f"The log of {name} ends with:\n{written[-3000:]}", file=sys.stderr)

    @contextmanager
    def module(self, name: str, module: str, **env: str) -> Iterator[Server]:
        program = [sys.executable, "-m", f"benchmarks.{module}"]
        with self.serve(name, lambda port: [*program, str(port)], self.environment(**env)) as server:
            yield server

    def query(self, database: str, statement: str) -> list[tuple[Any, ...]]:
        """As the superuser, who sees every tenant."""
        name = urlsplit(database).path[1:]
        with psycopg.connect(self.postgres.superuser_url, dbname=name, autocommit=True) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else []

    def count(self, database: str, rows: str) -> int:
        return int(self.query(database, f"SELECT count(*) FROM {rows}")[0][0])

    async def calls_to(self, mock: str) -> int:
        counts: Json = await self.mocks.ask("calls")
        return int(counts.get(mock, 0))


@asynccontextmanager
async def open_rig(*, quick: bool, rounds: int, data: Path | None) -> AsyncIterator[Rig]:
    async with AsyncExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="planloom-bench-")))
        postgres, redis = stack.enter_context(Postgres()), stack.enter_context(Redis())
        # Idle connections go before uvicorn closes them, at five seconds.
        connector = aiohttp.TCPConnector(limit=0, keepalive_timeout=3)
        http = await stack.enter_async_context(
            aiohttp.ClientSession(connector=connector, cookie_jar=aiohttp.DummyCookieJar())
        )
        rig = Rig(postgres, redis, http, folder, quick, rounds, data)
        for child in psutil.Process().children():
            if child.name().startswith(("postgres", "redis", "valkey")):
                rig.meter.processes[child] = "PostgreSQL" if child.name() == "postgres" else "Redis"
        rig.mocks = stack.enter_context(rig.module("mocks", "harness.mocks"))
        yield rig
