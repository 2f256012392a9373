"""Two web processes and two workers on their own PostgreSQL and Redis, with a scripted model and member."""

import json
import subprocess
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psycopg

from tests.support.api import Api, until
from tests.support.deployment import Deployment
from tests.support.guides import USUAL
from tests.support.model_server import Call, ModelServer, Reply
from tests.support.ports import free_port
from tests.support.projects import ANALYSIS, analyst
from tests.support.services import Postgres, Redis
from tests.support.team import MemberService, draft, step

TENANTS = ("north", "south")
#: Tight, so that a few failures bring a turn to the end of its budget.
MAX_RUNS = 8
TENANT_SLOTS = 8
ENDPOINT_SEATS = 6
ANALYSE = "Add up the sales"
DRAFT = draft(
    step("find", do="sleep 0.2"),
    step("buy", "find", member="order", do="sleep 0.3"),
    step("tell", "buy", member="writer"),
)
STORYLINE = {
    "slug": "signup",
    "start": "always",
    "title": "Sign up",
    "steps": [
        {"id": "who", "title": "About you", "checklist": [{"id": "name", "label": "Your name"}]},
        {"id": "book", "title": "Book", "needs": ["who"], "member": "order", "instructions": "sleep 0.3"},
        {
            "id": "where",
            "title": "Address",
            "needs": ["book"],
            "checklist": [{"id": "town", "label": "Town"}],
        },
    ],
}
START_SECONDS = 300

_opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))


@dataclass(frozen=True)
class Worker:
    process: "subprocess.Popen[bytes]"
    id: str


class Cluster:
    def __init__(
        self, deployment: Any, postgres: Postgres, redis: Redis, model: ModelServer, member: Any
    ) -> None:
        self.deployment, self.postgres, self.redis, self.member = deployment, postgres, redis, member
        self.model = model
        self.lease = float(deployment.env["PLANLOOM_LEASE_SECONDS"])
        self.workers: list[Worker] = []
        self.keys: dict[str, str] = {}
        #: What the model answers to everything while it is unwell.
        self.sickness: Reply | None = None
        healthy = analyst(**USUAL | {"draft": lambda call: ANALYSIS if ANALYSE in call.text else DRAFT})

        def answer(call: Call) -> Any:
            # Nobody reads them, and a long run makes thousands.
            model.calls.clear()
            return self.sickness or healthy(call)

        model.script = answer

    def start_workers(self, count: int = 1) -> None:
        ports = [free_port() for _ in range(count)]
        started = [self.deployment.spawn("worker", "--port", str(port)) for port in ports]
        for process, port in zip(started, ports, strict=True):
            deadline = time.monotonic() + START_SECONDS
            while not (id := _ready_worker(port)):
                if time.monotonic() > deadline:
                    raise TimeoutError(f"A worker did not start.\n{self.deployment.log()[-3000:]}")
                if process.poll() is not None:
                    # It met a database that was restarting. A supervisor would do the same.
                    process = self.deployment.spawn("worker", "--port", str(port))
                time.sleep(0.1)
            self.workers.append(Worker(process, id))

    def start_web(self, index: int) -> None:
        self.deployment.webs[index] = self.deployment.spawn(
            "serve", "--port", str(self.deployment.ports[index])
        )
        until(Api(self.deployment.urls[index]).is_healthy, seconds=START_SECONDS, explain=self.deployment.log)

    def query(self, sql: str, *values: object) -> list[tuple[Any, ...]]:
        with psycopg.connect(self.deployment.env["DATABASE_URL"], options="-c planloom.tenant=*") as database:
            return database.execute(sql, values).fetchall()

    def held_by(self, worker: Worker) -> int:
        """Streams with work under way. None while the database is away."""
        try:
            return len(self.query("SELECT FROM execution_stream WHERE holder = %s AND pool > ''", worker.id))
        except psycopg.OperationalError:
            return 0


def _ready_worker(port: int) -> str | None:
    try:
        with _opener.open(f"http://127.0.0.1:{port}/readyz", timeout=5) as answer:
            return str(json.load(answer)["worker"])
    except OSError:
        return None


def _bundle(model_url: str, member_url: str, limits: bool) -> dict[str, Any]:
    members = [
        {"name": "writer", "skills": ["Writes summaries"]},
        {"name": "service", "skills": ["Looks things up"], "url": member_url, "idempotent": True},
        {"name": "order", "skills": ["Places an order"], "url": member_url},
        {"name": "gated", "skills": ["Pays"], "url": member_url, "approval": "user"},
    ]
    settings = {"max_runs": MAX_RUNS}
    agents = [
        {"slug": "team", "kind": "team", "members": members, "settings": settings},
        {
            "slug": "desk",
            "kind": "guide",
            "members": members,
            "settings": settings,
            "storylines": [STORYLINE],
        },
        {"slug": "analyst", "kind": "notebook", "settings": settings},
    ]
    roles = ("chat", "quick", "planning")
    endpoint = {"api": "openai", "base_url": model_url, "timeout": 4, "quick_timeout": 4}
    tenant: dict[str, Any] = {
        "agents": agents,
        "private_hosts": ["127.0.0.1"],
        "models": {role: role for role in roles},
    }
    endpoints = [{**endpoint, "name": role, "model": role} for role in roles]
    if limits:
        endpoints[0]["max_concurrent"] = ENDPOINT_SEATS
        tenant["max_concurrent"] = TENANT_SLOTS
    return {"endpoints": endpoints, "tenants": [{**tenant, "slug": slug} for slug in TENANTS]}


@contextmanager
def open_cluster(folder: Path, *, lease: float, limits: bool = True) -> Iterator[Cluster]:
    """With `limits`, tenants and an endpoint have so few slots that work often queues for one."""
    with (
        Postgres() as postgres,
        Redis() as redis,
        ModelServer(str) as model,
        MemberService() as member,
        Deployment(folder, postgres, redis) as deployment,
    ):
        deployment.env.update(PLANLOOM_LEASE_SECONDS=str(lease), PLANLOOM_KERNEL_IDLE_SECONDS="5")
        deployment.apply(_bundle(model.url, member.url, limits))
        cluster = Cluster(deployment, postgres, redis, model, member)
        deployment.webs = [deployment.spawn("serve", "--port", str(port)) for port in deployment.ports]
        cluster.keys = {tenant: deployment.api(tenant).secret for tenant in TENANTS}
        cluster.start_workers(2)
        for url in deployment.urls:
            until(Api(url).is_healthy, seconds=START_SECONDS, explain=deployment.log)
        yield cluster
