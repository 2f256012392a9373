"""What a client does in one conversation."""

import asyncio
from collections.abc import Awaitable, Callable
from uuid import uuid4

from benchmarks.faults.client import Client
from benchmarks.faults.cluster import ANALYSE
from tests.support.projects import cell
from tests.support.team import step

Story = Callable[[Client], Awaitable[None]]


async def submitted_plans(client: Client) -> None:
    random = client.random
    await client.open("team")
    for _ in range(3):
        steps: list[dict[str, object]] = []
        for number in range(random.randint(2, 5)):
            needs = random.sample([f"s{each}" for each in range(number)], min(number, random.randrange(3)))
            member = random.choice(["service", "service", "order", "order", "order", "writer", "gated"])
            do = random.choice(["stumble" if member == "service" else "", *["sleep 0.1", "sleep 0.6"] * 2])
            steps.append(step(f"s{number}", *needs, member=member, do=do))
        plan = await client.submit(*steps)
        if random.random() < 0.1:
            await asyncio.sleep(random.random())
            await client.call("POST", f"/plans/{plan}/cancel")
        await client.attend()


async def queued_messages(client: Client) -> None:
    await client.open("team")
    for number in range(3):
        await client.say(f"Buy item {number}")
    await client.attend()


async def guided(client: Client) -> None:
    await client.open("desk")
    await client.say("What do you need from me?")
    await client.attend()


async def notebook(client: Client) -> None:
    await client.open("analyst", project=(await client.must("/projects", {"name": "Sales"}))["id"])
    await client.say(ANALYSE, plan=True)
    await client.attend()
    for _ in range(4):
        await client.submit(_counting("first"), _counting("second", "first"))
        await client.attend()


def _counting(id: str, *needs: str) -> dict[str, object]:
    """A cell that prints how often its kernel has run it."""
    name = f"runs_{uuid4().hex}"
    code = f"import time\n{name} = globals().get('{name}', 0) + 1\ntime.sleep(0.2)\nprint('Run', {name})"
    return dict(cell(id, code, *needs))


#: A kernel's start is dear, so notebooks come seldom and have more plans each.
MIX: tuple[Story, ...] = (submitted_plans, notebook, *(guided, queued_messages, guided, submitted_plans) * 3)
