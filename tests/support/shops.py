"""Tenants of a running deployment that a test may change at will, as another process would."""

import secrets
from dataclasses import dataclass

from tests.support.deployment import Deployment, sql

AGENTS = [{"slug": "team", "kind": "team", "members": [{"name": "writer", "skills": ["Writes"]}]}]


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
        return self.deployment.api(self.slug, role, *origins)
