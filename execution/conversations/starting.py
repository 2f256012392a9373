"""The command that answers a routed turn with a plan, shown or not."""

from uuid import uuid4

from execution.conversations.commands import StartPlan
from execution.plans.events import Route
from planning.decisions.route import Routing
from planning.graph.steps import AgentStep, Graph
from planning.prompts.rendering import Situation

DRAFTED: tuple[Route, ...] = ("plan", "notebook", "cells")
CONTEXT_SHOWN = 6000


def answer_with(
    turn: int, routing: Routing, situation: Situation, route: Route, *, context: str = ""
) -> StartPlan:
    answer = AgentStep(
        id="answer", title="Answer", member=routing.member or "(none)", instructions=context[:CONTEXT_SHOWN]
    )
    return StartPlan(
        plan=str(uuid4()),
        agent=situation.agent,
        route=route,
        request=situation.request,
        graph=None if route in DRAFTED else Graph(title="Answer", steps=(answer,)),
        answers=(turn, routing),
        actor="model:quick",
    )
