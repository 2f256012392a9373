"""Carries out a conversation's work."""

from execution.conversations import commands as c
from execution.conversations.routing import route_turn, situation_at
from execution.conversations.state import Conversation
from execution.core.vocabulary import Command
from execution.driving.counsel import counsel_of
from execution.driving.workbench import Workbench
from planning.decisions.judge import judge, subject_of
from tenants.features import may_plan_dynamically
from tenants.gateway.calls import ModelError
from tenants.threads import in_thread

SUBJECT_KEPT = 4000


async def perform(work: c.ConversationWork, chat: Conversation, bench: Workbench) -> Command:
    match work:
        case c.RouteTurn():
            return await route_turn(work, chat, bench)
        case c.JudgeTurn():
            return await _judge(work.turn, chat, bench)
        case c.WeighExpansion():
            return c.RecordExpansion(await in_thread(may_plan_dynamically)())


async def _judge(turn: int, chat: Conversation, bench: Workbench) -> c.RecordJudgement:
    if chat.guides or chat.silent_until:
        return c.RecordJudgement(turn, None)
    situation, _ = await situation_at(chat, turn, bench)
    try:
        scores = await judge(counsel_of(bench, chat.agent), situation)
    except ModelError:
        return c.RecordJudgement(turn, None)
    if not await in_thread(may_plan_dynamically)():
        return c.RecordJudgement(turn, None)
    return c.RecordJudgement(turn, scores, subject_of(situation)[-SUBJECT_KEPT:], actor="model:quick")
