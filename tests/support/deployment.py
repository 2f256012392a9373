"""A whole Planloom as users run it: its commands as processes, in either mode."""

import hashlib
import json
import os
import secrets
import sqlite3
import subprocess
import sys
import uuid
from contextlib import closing
from itertools import count
from pathlib import Path

import psycopg

from tests.support.api import Api, until
from tests.support.ports import free_port

PLANLOOM = Path(sys.executable).with_name("planloom")
LEASE_SECONDS = 2
_redis_databases = count(1)


class Deployment:
    def __init__(self, folder, postgres=None, redis=None):
        self.folder = folder
        self.production = postgres is not None
        self.env = {**os.environ, "PLANLOOM_HOME": str(folder), "PLANLOOM_LEASE_SECONDS": str(LEASE_SECONDS)}
        self.env.pop("DJANGO_ALLOW_ASYNC_UNSAFE", None)
        self.program = [PLANLOOM]
        if self.production:
            self.env["DATABASE_URL"] = postgres.new_database()
            self.env["REDIS_URL"] = f"{redis.url[:-1]}{next(_redis_databases)}"
        self.ports = [free_port() for _ in range(2 if self.production else 1)]
        self.webs, self.workers, self._started = [], [], []
        self._passwords = {}

    def __enter__(self):
        self.run("migrate")
        return self

    def __exit__(self, *exception):
        for process in self._started:
            process.kill()
            process.wait()

    def start(self):
        self.webs = [self.spawn("serve", "--port", str(port)) for port in self.ports]
        if self.production:
            self.start_worker()
        for url in self.urls:
            until(Api(url).is_healthy, seconds=60, explain=self.log)
        return self

    def start_worker(self):
        self.workers.append(self.spawn("worker", "--port", str(port := free_port())))
        self.worker_url = f"http://127.0.0.1:{port}"
        until(Api(self.worker_url).is_healthy, seconds=120, explain=self.log)
        return self.workers[-1]

    @property
    def urls(self):
        return [f"http://127.0.0.1:{port}" for port in self.ports]

    @property
    def engine(self):
        """The process that drives streams."""
        return self.workers[-1] if self.production else self.webs[0]

    def restart_engine(self):
        return self.start_worker() if self.production else self.start()

    def is_idle(self):
        busy = "kind != 'project' AND (holder > '' OR due_at IS NOT NULL)"
        return not sql(self, f"SELECT count(*) FROM execution_stream WHERE {busy}")[0][0]

    def log(self):
        return (self.folder / "log").read_text()

    def run(self, *arguments, check=True):
        done = subprocess.run([PLANLOOM, *arguments], env=self.env, capture_output=True, text=True)
        assert not (check and done.returncode), done.stdout + done.stderr
        return done

    def apply(self, bundle):
        path = self.folder / f"{uuid.uuid4()}.json"
        path.write_text(json.dumps(bundle))
        self.run("apply", path)

    def password_of(self, email, *flags):
        """Of one of acme's people, who is added the first time."""
        if email not in self._passwords:
            self._passwords[email] = self.run("person", "acme", email, *flags).stdout.strip()
        return self._passwords[email]

    def api(self, tenant, role="developer", *origins):
        secret = f"pl_{role}_{secrets.token_hex(32)}"
        sql(
            self,
            "INSERT INTO tenants_apikey (tenant_id, role, digest, hint, name, origins) "
            "VALUES ((SELECT id FROM tenants_tenant WHERE slug = %s), %s, %s, %s, '', %s)",
            *(tenant, role, hashlib.sha256(secret.encode()).hexdigest(), secret[-6:], json.dumps(origins)),
        )
        return Api(self.urls[0], secret, sockets=self.urls[-1])

    def spawn(self, *arguments):
        with (self.folder / "log").open("a") as log:
            self._started.append(
                subprocess.Popen([*self.program, *arguments], env=self.env, stdout=log, stderr=log)
            )
        return self._started[-1]


def sql(deployment, query, *values):
    """Far quicker than a command, and no server is told."""
    if deployment.production:
        database = psycopg.connect(deployment.env["DATABASE_URL"], options="-c planloom.tenant=*")
    else:
        database = sqlite3.connect(deployment.folder / "planloom.sqlite3", timeout=20)
        query = query.replace("%s", "?")
    with closing(database), database:
        cursor = database.execute(query, values or ())
        return cursor.fetchall() if cursor.description else []
