"""Routing: whether a message to a team is small talk, one member's job, or needs a plan."""

from typing import Literal

from pydantic import BaseModel

from planning.agents.spec import AgentSpec
from planning.decisions.answers import one_of, question, read_word
from planning.decisions.verdict import Meaning
from planning.prompts.rendering import Situation
from tenants.gateway.calls import Completion, Prompt

TeamRoute = Literal["small_talk", "single", "plan"]
GuideRoute = Literal["answer", "storyline", "refuse"]
NotebookRoute = Literal["plan", "cells", "answer"] | Meaning


class Routing(BaseModel, frozen=True):
    route: TeamRoute | GuideRoute | NotebookRoute
    member: str | None = None
    storyline: str | None = None
    readable: bool = True


def route_prompt(situation: Situation) -> Prompt:
    members = (member.name for member in situation.agent.members)
    fields = {"route": one_of("small_talk", "single", "plan"), "member": one_of(*members, "none")}
    return question("route", situation, fields)


def read_route(answer: Completion, agent: AgentSpec) -> Routing:
    """An unreadable answer means a plan: that route can serve any request, and its draft is validated."""
    match read_word(answer, "route"), read_word(answer, "member"):
        case "small_talk", _:
            return Routing(route="small_talk")
        case "plan", _:
            return Routing(route="plan")
        case "single", name if any(member.name == name for member in agent.members):
            return Routing(route="single", member=name)
        case _:
            return Routing(route="plan", readable=False)
