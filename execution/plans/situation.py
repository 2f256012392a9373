"""What a plan's prompts may draw on."""

from execution.conversations.reading import recall
from execution.plans.state import Plan
from planning.prompts.rendering import Situation
from tenants.threads import in_thread


async def situation_of(plan: Plan, *, with_history: bool = False, request: str | None = None) -> Situation:
    brief = plan.brief
    earlier = with_history and brief.turn > 1
    return Situation(
        agent=brief.agent,
        request=brief.request if request is None else request,
        history=(await in_thread(recall)(brief.conversation, brief.turn)).history if earlier else (),
        locale=brief.locale,
        facts=brief.facts,
    )
