"""Throw-away PostgreSQL, Redis and model servers on loopback, for tests and benchmarks."""

import os
import signal
import subprocess
import tempfile
import uuid
from abc import ABC, abstractmethod
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path
from typing import Self

import psycopg

from planloom.demo.daemons import daemon, is_listening
from planloom.demo.errors import SetupError
from planloom.demo.local_model import LocalModel, local_model
from planloom.demo.programs import POSTGRES, REDIS, cache_folder, locate
from tests.support.ports import free_port

__all__ = ["Postgres", "Redis", "tiny_model"]


def tiny_model() -> AbstractContextManager[LocalModel]:
    """A real model that is good only for checking wiring. It is downloaded once per machine."""
    return local_model("HuggingFaceTB/SmolLM2-135M-Instruct", cache_folder() / "models")


class Service(ABC):
    """A server that keeps its port and its folder through `stop` and `start`."""

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            # Not TMPDIR, which for root may be a folder that PostgreSQL's user cannot enter.
            parent = "/tmp" if os.geteuid() == 0 else None
            self._folder = Path(
                stack.enter_context(tempfile.TemporaryDirectory(prefix="planloom-", dir=parent))
            )
            self._running = stack.enter_context(ExitStack())
            self._prepare()
            self.port = free_port()
            self.start()
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._cleanup.close()

    def start(self) -> None:
        self.stop()
        self._running.enter_context(self._daemon())

    def stop(self) -> None:
        self._running.close()

    @abstractmethod
    def _prepare(self) -> None: ...

    @abstractmethod
    def _daemon(self) -> AbstractContextManager[None]: ...


class Postgres(Service):
    """Durable, as in production: fsync is on."""

    @property
    def superuser_url(self) -> str:
        return f"postgresql://postgres@127.0.0.1:{self.port}/postgres"

    def new_database(self) -> str:
        """Return the URL of an empty database whose owner is subject to row-level security."""
        name = f"planloom_{uuid.uuid4().hex[:12]}"
        with psycopg.connect(self.superuser_url, autocommit=True) as connection:
            connection.execute(f"CREATE ROLE {name} LOGIN NOSUPERUSER NOBYPASSRLS")
            connection.execute(f"CREATE DATABASE {name} OWNER {name}")
        return f"postgresql://{name}@127.0.0.1:{self.port}/{name}"

    def _prepare(self) -> None:
        self._program = locate(POSTGRES)
        if account := POSTGRES.run_as:
            os.chown(self._folder, account["user"], account["group"])
        options = ["--username=postgres", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync"]
        initdb = subprocess.run(
            [self._program.with_name("initdb"), *options, self._folder / "data"],
            capture_output=True,
            text=True,
            **account,
        )
        if initdb.returncode:
            raise SetupError(f"initdb failed:\n{initdb.stderr}")

    def _daemon(self) -> AbstractContextManager[None]:
        options = ["--listen_addresses=127.0.0.1", "--unix_socket_directories=", "--max_connections=200"]
        return daemon(
            [self._program, "-D", self._folder / "data", f"--port={self.port}", "--fsync=on", *options],
            log=self._folder / "log",
            ready=self._accepts_queries,
            # SIGTERM would wait for every client to leave.
            stop_signal=signal.SIGINT,
            **POSTGRES.run_as,
        )

    def _accepts_queries(self) -> bool:
        try:
            psycopg.connect(self.superuser_url, connect_timeout=2).close()
        except psycopg.OperationalError:
            return False
        return True


class Redis(Service):
    """Redis or Valkey with no persistence, so that it comes back empty."""

    @property
    def url(self) -> str:
        return f"redis://127.0.0.1:{self.port}/0"

    def _prepare(self) -> None:
        self._program = locate(REDIS)

    def _daemon(self) -> AbstractContextManager[None]:
        return daemon(
            [
                self._program,
                "--bind",
                "127.0.0.1",
                "--port",
                str(self.port),
                "--save",
                "",
                "--databases",
                "1000",
                "--appendonly",
                "no",
            ],
            log=self._folder / "log",
            ready=lambda: is_listening(self.port),
            cwd=self._folder,
        )
