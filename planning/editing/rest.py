"""The REST calls that change agents and storylines. Each names what it replaces, so no update is lost."""

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, Field
from rest_framework.request import Request
from rest_framework.response import Response

from planning.agents.config import AgentConfig
from planning.editing import storylines
from planning.editing.agents import agent_row, save_agent, saved_agent
from planning.editing.shapes import SavedAgent, SavedStoryline
from planning.editing.storylines import Standing, guide_row, saved_storyline, standing_of, standings
from planning.models import Agent, AgentVersion
from planning.storylines import StorylineDraft
from tenants.access.callers import STAFF
from tenants.fields import Closed, Label
from tenants.problems import Fault, Invalid, NotFound, parse
from tenants.rest.base import TenantView, documented
from tenants.rest.paging import PAGING, Page, page_of_items, page_of_rows
from tenants.rest.shapes import Done


class ListedAgent(BaseModel):
    slug: str
    kind: Literal["team", "guide", "notebook"]
    title: str | None
    paused: bool
    version: int


class AgentChange(Closed):
    version: int = Field(ge=1, description="The version that you read. If there is a newer one: 409.")
    config: AgentConfig


class ListedVersion(BaseModel, from_attributes=True):
    version: int
    at: datetime
    actor: str


class Stamped(Closed):
    stamp: Label = Field(description="The stamp that you read. If the storyline has changed since: 409.")


class StorylineChange(Stamped):
    draft: StorylineDraft


def _saved(row: Agent, status: int = 200) -> Response:
    return Response(saved_agent(row).model_dump(mode="json"), status)


def _require_same_slug(written: str, addressed: str, place: str) -> None:
    if written != addressed:
        raise Invalid([Fault("bad_shape", place, f'This must be "{addressed}", as in the address.')])


class Agents(TenantView):
    roles = {"GET": STAFF, "POST": STAFF}

    @documented("list_agents", Page[ListedAgent], parameters=PAGING)
    def get(self, request: Request) -> Response:
        def show(rows: list[Agent]) -> list[dict[str, Any]]:
            return [ListedAgent(**row.spec, version=row.version).model_dump() for row in rows]

        return page_of_rows(request, Agent.objects.defer("knowledge"), "slug", show=show)

    @documented("add_agent", SavedAgent, status=201, request=AgentConfig)
    def post(self, request: Request) -> Response:
        return _saved(save_agent(parse(AgentConfig, self.body()), replacing=0, actor=self.caller.actor), 201)


class InAgent(TenantView):
    roles = {"GET": STAFF}

    def locate(self, **ids: Any) -> None:
        self.row = agent_row(ids["slug"])


class Configuration(InAgent):
    roles = {"GET": STAFF, "PUT": STAFF}

    @documented("get_agent_config", SavedAgent)
    def get(self, request: Request, slug: str) -> Response:
        return _saved(self.row)

    @documented("change_agent", SavedAgent, request=AgentChange)
    def put(self, request: Request, slug: str) -> Response:
        """Replaces the whole configuration. To retire an agent, set `paused`."""
        change = parse(AgentChange, self.body())
        _require_same_slug(change.config.slug, slug, "config.slug")
        return _saved(save_agent(change.config, replacing=change.version, actor=self.caller.actor))


class Versions(InAgent):
    @documented("list_agent_versions", Page[ListedVersion], parameters=PAGING)
    def get(self, request: Request, slug: str) -> Response:
        """Newest first."""

        def show(rows: list[AgentVersion]) -> list[dict[str, Any]]:
            return [ListedVersion.model_validate(row).model_dump() for row in rows]

        versions = AgentVersion.objects.filter(agent=self.row).defer("config")
        return page_of_rows(request, versions, "-version", show=show)


class VersionDetail(InAgent):
    @documented("get_agent_version", SavedAgent)
    def get(self, request: Request, slug: str, number: int) -> Response:
        versions = AgentVersion.objects.filter(agent=self.row, version=number)
        if (found := versions.values("version", "config").first()) is None:
            raise NotFound("version")
        return Response(found)


class InGuide(TenantView):
    roles = {"POST": STAFF}

    def locate(self, **ids: Any) -> None:
        self.row = guide_row(ids["slug"])
        if "storyline" in ids:
            self.standing = standing_of(self.row, ids["storyline"])
            if not self.standing.stamp:
                raise NotFound("storyline")

    def shown(self, standing: Standing) -> dict[str, Any]:
        return saved_storyline(self.row, standing).model_dump(mode="json")

    def by(self) -> dict[str, str]:
        return {"replacing": parse(Stamped, self.body()).stamp, "actor": self.caller.actor}


class Storylines(InGuide):
    roles = {"GET": STAFF, "POST": STAFF}

    @documented("list_storylines", Page[SavedStoryline], parameters=PAGING)
    def get(self, request: Request, slug: str) -> Response:
        return page_of_items(request, standings(self.row), lambda each: each.slug, self.shown)

    @documented("add_storyline", SavedStoryline, status=201, request=StorylineDraft)
    def post(self, request: Request, slug: str) -> Response:
        """Saves a draft, which nobody meets until it is published. `faults` stand in the way of that."""
        draft = parse(StorylineDraft, self.body())
        saved = storylines.save_draft(slug, draft, replacing="", actor=self.caller.actor)
        return Response(self.shown(saved), 201)


class StorylineDetail(InGuide):
    roles = {"GET": STAFF, "PUT": STAFF}

    @documented("get_storyline", SavedStoryline)
    def get(self, request: Request, slug: str, storyline: str) -> Response:
        """Its draft if it has one, or else its latest version."""
        return Response(self.shown(self.standing))

    @documented("save_storyline_draft", SavedStoryline, request=StorylineChange)
    def put(self, request: Request, slug: str, storyline: str) -> Response:
        change = parse(StorylineChange, self.body())
        _require_same_slug(change.draft.slug, storyline, "draft.slug")
        saved = storylines.save_draft(slug, change.draft, replacing=change.stamp, actor=self.caller.actor)
        return Response(self.shown(saved))


class Publish(InGuide):
    @documented("publish_storyline", SavedStoryline, request=Stamped)
    def post(self, request: Request, slug: str, storyline: str) -> Response:
        """Answers 422, with every fault, unless it is valid."""
        draft = parse(StorylineDraft, self.standing.written)
        return Response(self.shown(storylines.publish_draft(slug, draft, **self.by())))


class Withdraw(InGuide):
    @documented("withdraw_storyline", SavedStoryline, request=Stamped)
    def post(self, request: Request, slug: str, storyline: str) -> Response:
        """It starts no more. People under way finish it."""
        return Response(self.shown(storylines.withdraw_storyline(slug, storyline, **self.by())))


class Discard(InGuide):
    @documented("discard_storyline_draft", Done, request=Stamped)
    def post(self, request: Request, slug: str, storyline: str) -> Response:
        storylines.discard_draft(slug, storyline, **self.by())
        return Response({})
