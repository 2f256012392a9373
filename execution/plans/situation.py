"""What a plan's prompts may draw on."""

from dataclasses import replace

from execution.conversations.recalling import recall
from execution.driving.workbench import Workbench
from execution.plans.state import Plan
from planning.prompts.rendering import Situation


def situation_of(plan: Plan, *, request: str | None = None) -> Situation:
    brief = plan.brief
    request = brief.request if request is None else request
    return Situation(agent=brief.agent, request=request, locale=brief.locale, facts=brief.facts)


async def with_history(plan: Plan, bench: Workbench) -> Situation:
    if plan.brief.turn <= 1:
        return situation_of(plan)
    said = await recall(bench.tools.journal, plan.brief.conversation, plan.brief.turn)
    return replace(situation_of(plan), history=said.history)
