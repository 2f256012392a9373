"""Finds the current tenant's agent."""

from planning.agents.spec import AgentSpec
from planning.models import Agent
from tenants.problems import NotFound


def find_agent(slug: str) -> AgentSpec:
    spec = Agent.objects.filter(slug=slug).values_list("spec", flat=True).first()
    if spec is None:
        raise NotFound("agent")
    return AgentSpec.model_validate(spec)
