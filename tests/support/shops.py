"""Tenants of a running deployment that a test may change at will, as another process would."""

import hashlib
import json
import secrets
import sqlite3
from contextlib import closing
from dataclasses import dataclass

import psycopg

from tests.support.api import Api
from tests.support.deployment import Deployment

AGENTS = [{"slug": "team", "kind": "team", "members": [{"name": "writer", "skills": ["Writes"]}]}]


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


def new_shops(deployment, count):
    slugs = [f"shop-{secrets.token_hex(4)}" for _ in range(count)]
    deployment.apply({"tenants": [{"slug": slug, "agents": AGENTS} for slug in slugs]})
    ids = dict(sql(deployment, "SELECT slug, id FROM tenants_tenant"))
    return [Shop(deployment, slug, ids[slug]) for slug in slugs]


@dataclass(frozen=True)
class Shop:
    deployment: Deployment
    slug: str
    id: int

    def set(self, **columns):
        for column, value in columns.items():
            sql(self.deployment, f"UPDATE tenants_tenant SET {column} = %s WHERE id = %s", value, self.id)

    def key(self, role="server", *origins):
        secret = f"pl_{role}_{secrets.token_hex(32)}"
        sql(
            self.deployment,
            "INSERT INTO tenants_apikey (tenant_id, role, digest, hint, name, origins) "
            "VALUES (%s, %s, %s, '', '', %s)",
            *(self.id, role, hashlib.sha256(secret.encode()).hexdigest(), json.dumps(origins)),
        )
        return Api(self.deployment.urls[0], secret, sockets=self.deployment.urls[-1])
