"""The chain in Planloom's engine as shipped: validation, row-level security, leases, views and publishing."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from typing import Any

from channels.layers import channel_layers

from execution.conversations.actions import plan_start, start_conversation, start_plan
from execution.conversations.commands import StartConversation
from execution.core.orders import Change
from execution.plans.commands import FinishStep, RunStep
from execution.plans.state import Plan
from execution.runtime import PERFORMERS, open_engine, open_runtime, warm_up
from planning.agents.members import Member, Skill
from planning.agents.settings import Settings
from planning.agents.spec import AgentSpec
from planning.graph.validator import validate
from tenants.gateway.gateway import Gateway
from tenants.models import Tenant
from tenants.scope import as_tenant
from tenants.threads import in_thread

TENANTS = 20


async def _no_op(work: RunStep, plan: Plan, bench: object) -> FinishStep:
    return FinishStep(work.step, "done")


@asynccontextmanager
async def planloom_chains(steps: int, lanes: int) -> AsyncIterator[Callable[[int], Awaitable[None]]]:
    members = (Member(name="idler", skills=(Skill(name="Does nothing"),)),)
    agent = AgentSpec(slug="bench", kind="team", members=members, settings=Settings(max_depth=steps))
    plan = {
        "title": "A chain",
        "steps": [
            {"id": f"s{n}", "title": f"Step {n}", "member": "idler", "needs": [f"s{n - 1}"] if n else []}
            for n in range(steps)
        ],
    }
    tenants = [(await in_thread(Tenant.objects.create)(slug=f"t{n}")).id for n in range(TENANTS)]
    endings: dict[str, asyncio.Future[Plan]] = {}

    def note_endings(changes: Sequence[Change[Any]]) -> None:
        if isinstance(state := changes[0].head.state, Plan) and state.ended:
            endings.pop(changes[0].head.id).set_result(state)

    async with (
        open_runtime(channel_layers["default"]) as runtime,
        open_engine(runtime, {**PERFORMERS, "plan": _no_op}),
    ):
        # A process does this once, in the background. It must not overlap a timed round of either side.
        await warm_up(gateway := Gateway())
        await gateway.close()
        journal, conversations = runtime.journal, []
        journal.listeners.append(note_endings)
        for lane in range(lanes):
            with as_tenant(tenants[lane % TENANTS]):
                conversations.append(
                    await start_conversation(journal, StartConversation("bench", None, None, {}))
                )

        async def chain(lane: int) -> None:
            with as_tenant(tenants[lane % TENANTS]):
                command = plan_start(validate(plan, agent), agent, actor="bench")
                head = await start_plan(journal, conversations[lane], command)
            ending = endings[head.id] = runtime.loop.create_future()
            if len((await ending).outputs()) != steps:
                raise RuntimeError("Planloom did not run every step.")

        yield chain
