"""Routes a conversation's next turn, and starts the plan that answers it."""

from dataclasses import replace
from functools import partial

from execution.conversations.commands import FailRouting, ReplyAtOnce, RouteTurn, StartPlan
from execution.conversations.events import MessageReceived
from execution.conversations.recalling import recall
from execution.conversations.starting import answer_with
from execution.conversations.state import Conversation
from execution.driving.counsel import counsel_of
from execution.driving.workbench import Workbench
from execution.notebooks.routing import route_to_notebook
from execution.reviews.routing import route_to_review
from execution.wording import say
from planning.agents.lookup import find_agent
from planning.decisions.route import Routing, choose_route
from planning.decisions.triage import choose_storyline, is_within
from planning.prompts.rendering import Situation
from planning.storylines import ALWAYS, find_storyline, openings
from tenants.features import may_plan_dynamically
from tenants.gateway.calls import ModelError


async def situation_at(chat: Conversation, turn: int, bench: Workbench) -> tuple[Situation, MessageReceived]:
    agent = await bench.configured(find_agent, chat.agent)
    said = await recall(bench.tools.journal, bench.conversation, turn)
    assert said.message is not None
    return Situation(
        agent=agent, request=said.request, history=said.history, locale=chat.locale, facts=chat.facts
    ), said.message


async def route_turn(
    work: RouteTurn, chat: Conversation, bench: Workbench
) -> StartPlan | ReplyAtOnce | FailRouting:
    situation, message = await situation_at(chat, work.turn, bench)
    command = await _route(work, message, situation, chat, bench)
    return replace(command, unattended=message.unattended) if isinstance(command, StartPlan) else command


async def _route(
    work: RouteTurn, message: MessageReceived, situation: Situation, chat: Conversation, bench: Workbench
) -> StartPlan | ReplyAtOnce | FailRouting:
    agent, fail = situation.agent, partial(FailRouting, work.turn, worth_retrying=False)
    if agent.kind != "guide" and not (agent.members or (agent.kind == "notebook" and chat.project)):
        return fail("The team has no members.", say(chat.locale, "no_members"))
    if work.attempt > agent.settings.max_runs:
        return fail(
            "The budget is used up.", say(chat.locale, "ending_budget", max_runs=agent.settings.max_runs)
        )
    try:
        if (chat.project or chat.reviews) and (
            verdict := await route_to_review(message, situation, chat, bench)
        ):
            return verdict
        if agent.kind == "guide":
            return await _route_to_guide(work.turn, situation, chat, bench)
        if agent.kind == "notebook" and chat.project:
            return await route_to_notebook(message, situation, chat, bench)
        routing = await choose_route(counsel_of(bench, agent.slug), situation)
    except ModelError as error:
        reply = say(chat.locale, "ending_too_long" if error.failure == "too_long" else "ending_model_down")
        return fail(str(error), reply, worth_retrying=error.worth_retrying_now)
    if routing.member:
        # One member's answer need not record the whole team.
        alone = agent.model_copy(update={"members": (agent.member(routing.member),)})
        return answer_with(work.turn, routing, replace(situation, agent=alone), "single")
    return answer_with(work.turn, routing, situation, "plan" if routing.route == "plan" else "small_talk")


async def _route_to_guide(
    turn: int, situation: Situation, chat: Conversation, bench: Workbench
) -> StartPlan | ReplyAtOnce:
    agent, routing = situation.agent, Routing(route="answer")
    counsel = counsel_of(bench, agent.slug)
    if agent.remit and await is_within(counsel, situation) is False:
        return ReplyAtOnce(
            turn, Routing(route="refuse"), say(chat.locale, "outside_remit"), actor="model:quick"
        )
    starts = await bench.configured(openings, agent.slug)
    if described := {slug: start for slug, start in starts.items() if start not in ("", ALWAYS)}:
        routing = await choose_storyline(counsel, situation, described)
    if routing.storyline:
        found = await bench.configured(find_storyline, agent.slug, routing.storyline)
        return replace(
            answer_with(turn, routing, situation, "guided"), graph=found.graph, storyline=found.name
        )
    judged = not chat.silent_until and await bench.configured(may_plan_dynamically)
    return replace(answer_with(turn, routing, situation, "answer"), judged=judged)
