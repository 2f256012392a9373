"""Routes a message that is about a plan in review: a verdict, or a question."""

from django.db.models import Q

from execution.conversations.commands import ReplyAtOnce, StartPlan
from execution.conversations.events import MessageReceived, Reviewing
from execution.conversations.starting import answer_with
from execution.conversations.state import Conversation
from execution.driving.counsel import counsel_of
from execution.driving.workbench import Workbench
from execution.log.reading import load
from execution.plans.machine import PLAN
from execution.plans.state import Plan
from execution.reviews.actions import open_plan_of, steer
from execution.reviews.commands import GiveVerdict
from execution.wording import say
from planning.decisions.route import Routing
from planning.decisions.verdict import Meaning, plain_meaning, read_verdict
from planning.prompts.rendering import Situation
from tenants.problems import Invalid, StaleRevision, WrongStage
from tenants.threads import in_thread


async def route_to_review(
    message: MessageReceived, situation: Situation, chat: Conversation, bench: Workbench
) -> StartPlan | ReplyAtOnce | None:
    """None if the conversation has no plan in review for the message to be about."""
    if message.reviewing:
        return await _typed_verdict(message, message.reviewing, situation, chat, bench)
    if await in_thread(open_plan_of)(Q(conversation=bench.conversation), "drafting", "review"):
        # It was written before the draft could be seen, so it neither approves it nor starts another.
        return _reply(message.turn, "unsure", "verdict_early", chat)
    if plain_meaning(message.text) in ("execute", "build_only", "discard"):
        # A repeated "go ahead" is no request for more work.
        return _reply(message.turn, "unsure", "verdict_idle", chat)
    return None


async def _typed_verdict(
    message: MessageReceived, seen: Reviewing, situation: Situation, chat: Conversation, bench: Workbench
) -> StartPlan | ReplyAtOnce:
    turn, text = message.turn, message.text
    meaning = await read_verdict(counsel_of(bench, situation.agent.slug), situation)
    if meaning == "unsure":
        return _reply(turn, meaning, "verdict_unsure", chat)
    if meaning == "question":
        plan = (await in_thread(load)(PLAN, seen.plan)).state
        return answer_with(turn, Routing(route="question"), situation, "discuss", context=_described(plan))
    by = chat.user or say(chat.locale, "someone")
    verdict = GiveVerdict(
        verdict=meaning,
        revision=seen.revision,
        text=text,
        by=by,
        conversation=bench.conversation,
        actor="user",
    )
    try:
        # The key makes this safe to repeat, should the worker die before the turn's reply is committed.
        await steer(bench.tools.journal, seen.plan, verdict, key=f"{bench.conversation}:{turn}")
    except (StaleRevision, WrongStage, Invalid):
        return _reply(turn, meaning, "verdict_stale", chat)
    return _reply(turn, meaning, f"verdict_{meaning}", chat)


def _reply(turn: int, meaning: Meaning, key: str, chat: Conversation) -> ReplyAtOnce:
    return ReplyAtOnce(turn, Routing(route=meaning), say(chat.locale, key))


def _described(plan: Plan) -> str:
    steps = [run.step for run in plan.runs.values()]
    lines = (
        f"- {step.title}: {step.instructions}"
        + (f"\n{step.code or step.sketch}" if step.kind == "cell" else "")
        for step in steps
    )
    return "\n".join((f"The plan in review: {plan.title}. {plan.review.document.summary}", *lines))
