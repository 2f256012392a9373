"""An endpoint's limit on calls at once, shared between gateways as between processes."""

import asyncio

import pytest

from tenants.gateway.calls import Line, Prompt
from tenants.gateway.gateway import Gateway
from tenants.gateway.routing import TenantSuspended
from tenants.models import Assignment, CallTicket, Tenant
from tenants.scope import across_tenants, as_tenant

pytestmark = pytest.mark.both_modes
CONVERSATION = "00000000-0000-0000-0000-000000000001"


@pytest.fixture
def gate(model, gateway):
    """A call is answered once its text, or "all", is in this set."""
    opened = set()

    async def answer(call):
        while not opened & {call.lines[0][1], "all"}:  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        return "Done"

    model.script = answer
    yield opened
    opened.add("all")


async def calls_reach(model, count):
    async with asyncio.timeout(20):
        while len(model.calls) < count:  # noqa: ASYNC110
            await asyncio.sleep(0.02)


async def tickets_reach(endpoint, count):
    with across_tenants():
        async with asyncio.timeout(20):
            while CallTicket.objects.filter(endpoint=endpoint).count() != count:  # noqa: ASYNC110
                await asyncio.sleep(0.02)


async def test_a_quiet_tenant_in_another_process_goes_ahead_of_a_flood(assign, ask, model, gate, make_tenant):
    endpoint, other = assign(max_concurrent=1), Gateway()
    flood = [asyncio.create_task(ask("flood")) for _ in range(8)]
    await tickets_reach(endpoint, 8)
    with as_tenant(make_tenant().id):
        Assignment.objects.create(role="chat", endpoint=endpoint)
        prompt = Prompt(system="", lines=(Line("user", "quiet"),), max_tokens=50)
        quiet = asyncio.create_task(other.complete("chat", prompt, agent="", conversation=CONVERSATION))
    await tickets_reach(endpoint, 9)
    await calls_reach(model, 1)
    await asyncio.sleep(0.3)
    assert len(model.calls) == 1
    gate.add("all")
    await asyncio.gather(quiet, *flood)
    assert [call.lines[0][1] for call in model.calls].index("quiet") == 1
    await other.close()
    await tickets_reach(endpoint, 0)


async def test_waiting_is_outside_the_timeout_and_a_cancelled_call_gives_up_its_place(assign, ask, gate):
    endpoint = assign(max_concurrent=1, quick_timeout=1)
    Assignment.objects.create(role="quick", endpoint=endpoint)
    first = asyncio.create_task(ask("first"))
    await tickets_reach(endpoint, 1)
    abandoned, patient = asyncio.create_task(ask()), asyncio.create_task(ask("patient", role="quick"))
    await tickets_reach(endpoint, 3)
    abandoned.cancel()
    await tickets_reach(endpoint, 2)
    await asyncio.sleep(1.1)
    gate.add("patient")
    first.cancel()
    assert (await patient).text == "Done"


async def test_a_call_that_waited_does_not_leave_once_its_tenant_is_suspended(
    assign, ask, model, gate, tenant
):
    endpoint = assign(max_concurrent=1)
    first = asyncio.create_task(ask())
    await calls_reach(model, 1)
    second = asyncio.create_task(ask())
    await tickets_reach(endpoint, 2)
    Tenant.objects.filter(id=tenant.id).update(suspended=True)
    gate.add("all")
    await first
    with pytest.raises(TenantSuspended):
        await second
    assert len(model.calls) == 1
