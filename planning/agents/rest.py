"""The REST calls for agents."""

from pydantic import BaseModel
from rest_framework.request import Request
from rest_framework.response import Response

from planning.agents.budget import WorstCase, worst_case
from planning.agents.lookup import find_agent
from planning.agents.settings import Settings
from tenants.access.callers import ANYONE, STAFF
from tenants.problems import NotFound, parse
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


class AgentBudget(TenantView):
    roles = {"GET": STAFF, "POST": STAFF}

    @documented("get_budget", WorstCase)
    def get(self, request: Request, slug: str) -> Response:
        """The most runs that one turn of this team can take, itemised."""
        return _budget(slug, {})

    @documented("try_budget", WorstCase, request=Settings)
    def post(self, request: Request, slug: str) -> Response:
        """The same with some settings changed. Nothing is saved."""
        return _budget(slug, parse(Settings, self.body()).model_dump(exclude_unset=True))


def _budget(slug: str, changes: dict[str, object]) -> Response:
    if (agent := find_agent(slug)).kind != "team":
        raise NotFound("team")
    return Response(worst_case(agent.settings.model_copy(update=changes)).model_dump())
