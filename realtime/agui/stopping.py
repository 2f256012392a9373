"""Stops the work that a run was following."""

from django.db.models import Q

from execution.conversations.actions import cancel_turn
from execution.log.journal import Journal
from execution.plans.actions import stop_plan
from execution.plans.commands import Cancel
from execution.reviews.actions import open_plan_of
from tenants.threads import in_thread


async def stop_work(journal: Journal, conversation: str, *, actor: str) -> None:
    if await cancel_turn(journal, conversation, actor=actor):
        return
    # A plan that was reviewed runs after its turn has had its reply.
    at_work = Q(conversation=conversation, view__kind__in=("team", "notebook"), view__stalled=False)
    if plan := await in_thread(open_plan_of)(at_work, "building", "running"):
        await stop_plan(journal, str(plan.id), Cancel(actor=actor))
