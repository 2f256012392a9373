"""Remembered configuration is never older than the database's."""

import uuid

import pytest

from planning.models import Agent, Storyline
from tenants.configuration import Configuration, read_stamp
from tenants.models import Assignment, Endpoint, Grant, Tenant
from tenants.scope import as_tenant

pytestmark = pytest.mark.both_modes


def test_every_change_to_a_table_that_is_remembered_gives_a_new_stamp(tenant):
    endpoint = Endpoint(name=uuid.uuid4().hex, api="openai")
    agent = Agent(slug="a", spec={})
    rows = [
        Tenant(slug=uuid.uuid4().hex),
        endpoint,
        Assignment(role="chat", endpoint=endpoint),
        Grant(endpoint=endpoint),
        agent,
        Storyline(agent=agent, slug="s", version=1, graph={}),
    ]
    stamps = [read_stamp()]
    for change in [*(row.save for row in rows * 2), *(row.delete for row in reversed(rows[1:]))]:
        change()
        stamps.append(read_stamp())

    assert len(set(stamps)) == len(stamps)


async def test_a_read_is_repeated_only_after_a_change_or_for_another_tenant(tenant, make_tenant):
    configuration, other, reads = Configuration(), make_tenant(), []

    def slugs():
        reads.append(None)
        return list(Agent.objects.values_list("slug", flat=True))

    assert await configuration.get(slugs) == await configuration.get(slugs) == []
    assert len(reads) == 1
    Agent.objects.create(slug="new", spec={})
    assert await configuration.get(slugs) == ["new"]
    with as_tenant(other.id):
        assert await configuration.get(slugs) == []
