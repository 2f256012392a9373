"""No-op chains in Planloom's engine as shipped: validation, row-level security, leases, views, publishing."""

import asyncio
import os
from collections.abc import Sequence
from typing import Any

import django
import uvloop

from benchmarks.contenders.jobs import serve_jobs
from benchmarks.harness.work import STEPS, chain, expect, keep_busy, plan_of

os.environ["DJANGO_SETTINGS_MODULE"] = "planloom.settings"
django.setup()

from execution.conversations.actions import plan_start, start_conversation, start_plan  # noqa: E402
from execution.conversations.commands import StartConversation  # noqa: E402
from execution.core.orders import Change  # noqa: E402
from execution.layers import default_layer  # noqa: E402
from execution.plans.commands import FinishStep, RunStep  # noqa: E402
from execution.plans.state import Plan  # noqa: E402
from execution.runtime import PERFORMERS, open_engine, open_runtime  # noqa: E402
from planning.agents.lookup import find_agent  # noqa: E402
from planning.graph.validator import validate  # noqa: E402
from tenants.models import Tenant  # noqa: E402
from tenants.scope import as_tenant  # noqa: E402
from tenants.threads import in_thread  # noqa: E402

LANES = 50


async def _no_op(work: RunStep, plan: Plan, bench: object) -> FinishStep:
    return FinishStep(work.step, "done")


async def main(tenants: list[int]) -> None:
    plan = plan_of(chain(), "writer")
    for step in plan["steps"]:
        del step["instructions"]
    endings: dict[str, asyncio.Future[Plan]] = {}

    def note_endings(changes: Sequence[Change[Any]]) -> None:
        if isinstance(state := changes[0].head.state, Plan) and state.ended:
            endings.pop(changes[0].head.id).set_result(state)

    async with (
        open_runtime(default_layer()) as runtime,
        open_engine(runtime, {**PERFORMERS, "plan": _no_op}),
    ):
        journal, chats = runtime.journal, []
        journal.listeners.append(note_endings)
        for lane in range(LANES):
            with as_tenant(tenant := tenants[lane % len(tenants)]):
                conversation = await start_conversation(journal, StartConversation("team", None, None, {}))
                chats.append((tenant, conversation, await in_thread(find_agent)("team")))

        async def run(lane: int) -> None:
            tenant, conversation, agent = chats[lane]
            with as_tenant(tenant):
                command = plan_start(validate(plan, agent), agent, actor="bench")
                ending = endings[command.plan] = runtime.loop.create_future()
                await start_plan(journal, conversation, command)
            expect(len((await ending).outputs()), STEPS, "Finished steps")

        async def no_ops(lanes: int, seconds: float) -> int:
            return await keep_busy(run, lanes, seconds)

        await serve_jobs(no_ops)


if __name__ == "__main__":
    uvloop.run(main(list(Tenant.objects.values_list("id", flat=True))))
