"""Routing: whether a message is small talk, one member's job, or needs a plan."""

from typing import Literal, get_args

from pydantic import BaseModel, ValidationError

from planning.agents.spec import AgentSpec
from planning.prompts.rendering import Situation, closed_object, render
from tenants.gateway.calls import Completion, Prompt

Route = Literal["small_talk", "single", "plan"]


class Routing(BaseModel, frozen=True):
    route: Route
    member: str | None = None
    readable: bool = True


def route_prompt(situation: Situation) -> Prompt:
    schema = closed_object(
        route={"type": "string", "enum": list(get_args(Route))},
        member={"type": "string", "enum": [member.name for member in situation.agent.members]},
    )
    temperature = situation.agent.settings.quick_temperature
    return render("route", situation, schema=schema, max_tokens=100, temperature=temperature)


def read_route(answer: Completion, agent: AgentSpec) -> Routing:
    """An unreadable answer means a plan: that route can serve any request, and its draft is validated."""
    unreadable = Routing(route="plan", readable=False)
    try:
        routing = Routing.model_validate_json(answer.text)
    except ValidationError:
        return unreadable
    if routing.route != "single":
        return Routing(route=routing.route)
    known = any(member.name == routing.member for member in agent.members)
    return Routing(route="single", member=routing.member) if known else unreadable
