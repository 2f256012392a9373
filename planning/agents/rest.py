"""What a chat page may show of an agent."""

from pydantic import BaseModel
from rest_framework.request import Request
from rest_framework.response import Response

from planning.agents.lookup import find_agent
from tenants.access.callers import ANYONE
from tenants.rest.base import TenantView, documented


class AgentProfile(BaseModel):
    slug: str
    title: str
    description: str
    starters: tuple[str, ...]


class AgentDetail(TenantView):
    roles = {"GET": ANYONE}

    @documented("get_agent", AgentProfile)
    def get(self, request: Request, slug: str) -> Response:
        agent = find_agent(slug)
        profile = AgentProfile(
            slug=slug, title=agent.title or slug, description=agent.description, starters=agent.starters
        )
        return Response(profile.model_dump())
