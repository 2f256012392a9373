"""Carries out a conversation's work: routes the next turn, and starts the plan that answers it."""

from uuid import uuid4

from execution import wording
from execution.conversations.commands import FailRouting, RouteTurn, StartPlan
from execution.conversations.reading import recall
from execution.conversations.state import Conversation
from execution.driving.workbench import Workbench
from planning.agents.lookup import find_agent
from planning.agents.spec import AgentSpec
from planning.decisions.route import Routing, read_route, route_prompt
from planning.graph.steps import Graph, Step
from planning.prompts.rendering import Situation
from tenants.gateway.calls import ModelError
from tenants.threads import in_thread


async def route_turn(work: RouteTurn, chat: Conversation, bench: Workbench) -> StartPlan | FailRouting:
    situation = await in_thread(_situation)(chat, bench.conversation, work.turn)
    agent = situation.agent
    if not agent.members:
        return FailRouting(work.turn, "The team has no members.", wording.NO_MEMBERS, worth_retrying=False)
    if work.attempt > agent.settings.max_runs:
        reply = wording.ENDINGS["budget"].format(max_runs=agent.settings.max_runs)
        return FailRouting(work.turn, "The budget is used up.", reply, worth_retrying=False)
    try:
        routing = read_route(await bench.ask("quick", route_prompt(situation), agent=agent.slug), agent)
    except ModelError as error:
        reply = wording.TOO_LONG if error.failure == "too_long" else wording.ENDINGS["model_down"]
        return FailRouting(work.turn, str(error), reply, worth_retrying=error.transient)
    return StartPlan(
        plan=str(uuid4()),
        agent=_as_needed(agent, routing),
        request=situation.request,
        graph=None if routing.route == "plan" else _direct_answer(routing),
        answers=(work.turn, routing),
        actor="model:quick",
    )


def _situation(chat: Conversation, conversation: str, turn: int) -> Situation:
    request, history = recall(conversation, turn)
    agent = find_agent(chat.agent)
    return Situation(agent=agent, request=request, history=history, locale=chat.locale, facts=chat.facts)


def _direct_answer(routing: Routing) -> Graph:
    return Graph(
        title="Answer", steps=(Step(id="answer", title="Answer", member=routing.member or "(none)"),)
    )


def _as_needed(agent: AgentSpec, routing: Routing) -> AgentSpec:
    """One member's answer need not record the whole team."""
    return agent.model_copy(update={"members": (agent.member(routing.member),)}) if routing.member else agent
