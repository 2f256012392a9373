"""What callers can do with a plan that is reviewed, over REST and the socket alike."""

from django.db.models import Q
from pydantic import Field

from execution.core.machine import Head
from execution.core.orders import Order
from execution.log.journal import Journal
from execution.models import Stream
from execution.plans.machine import PLAN
from execution.plans.shapes import Stage, Verdict
from execution.plans.state import Plan
from execution.reviews.commands import GiveVerdict, ResumeBuild, ReviewCommand
from execution.wording import say
from tenants.access.callers import Caller
from tenants.fields import Closed, Prose
from tenants.problems import WrongStage


class NewVerdict(Closed):
    verdict: Verdict
    revision: int = Field(description="The revision that the reviewer saw.")
    text: Prose | None = Field(None, description="For `revise`: what should change.")


def open_plan_of(owner: Q, *stages: Stage) -> Stream | None:
    """The newest of a conversation's or project's plans that is in one of these stages."""
    rows = Stream.objects.filter(owner, kind="plan", view__stage__in=stages)
    return rows.order_by("created_at").last()


def name_of(caller: Caller) -> str:
    return caller.name or say(None, "someone")


def verdict_of(new: NewVerdict, caller: Caller) -> GiveVerdict:
    return GiveVerdict(
        verdict=new.verdict,
        revision=new.revision,
        text=new.text or "",
        by=name_of(caller),
        conversation=caller.conversation,
        actor=caller.actor,
    )


def resumption(caller: Caller) -> ResumeBuild:
    return ResumeBuild(by=name_of(caller), conversation=caller.conversation, actor=caller.actor)


async def steer(journal: Journal, plan: str, command: ReviewCommand, *, key: str | None = None) -> Head[Plan]:
    return (await journal.submit(await order_steering(journal, plan, command), key=key)).head


async def order_steering(journal: Journal, plan: str, command: ReviewCommand) -> Order[Plan]:
    head = await journal.head(PLAN, plan, fresh=False)
    if head.state.mode not in ("notebook", "reviewed"):
        raise WrongStage("This plan neither waits in review nor stalls: it runs and resumes by itself.")
    return Order(PLAN, head.id, [command])
