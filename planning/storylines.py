"""Storylines: plans that a tenant writes. Publishing validates one and freezes a version."""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import Field

from planning.agents.spec import AgentSpec
from planning.graph.steps import Graph, WrittenStep
from planning.graph.validator import validate
from planning.models import Agent, Storyline
from tenants.audit import audit
from tenants.fields import Closed, Label, Prose, Slug
from tenants.problems import Fault, Invalid, NotFound

ALWAYS = "always"
MAX_STEPS = 100
MAX_STORYLINES = 100


class StorylineDraft(Closed):
    slug: Slug
    title: Label
    start: Prose = ""
    steps: list[WrittenStep] = Field(max_length=1000)

    def graph(self, agent: AgentSpec) -> Graph:
        # `max_steps` keeps a model in check. A real procedure, with its branches, needs more.
        roomy = agent.settings.model_copy(update={"max_steps": max(agent.settings.max_steps, MAX_STEPS)})
        return validate(
            {"title": self.title, "steps": self.steps}, agent.model_copy(update={"settings": roomy})
        )

    def faults(self, agent: AgentSpec) -> Sequence[Fault]:
        try:
            self.graph(agent)
        except Invalid as invalid:
            return invalid.faults
        return ()


@dataclass(frozen=True)
class Published:
    name: str
    graph: Graph


def draft_of(storyline: Storyline) -> StorylineDraft:
    return StorylineDraft(slug=storyline.slug, start=storyline.start, **storyline.graph)


def publish(row: Agent, draft: StorylineDraft, *, actor: str) -> Storyline | None:
    """Return the new version, or None if nothing differs. The caller holds the agent's lock."""
    graph = draft.graph(AgentSpec.model_validate(row.spec)).model_dump(mode="json")
    versions = Storyline.objects.filter(agent=row, slug=draft.slug)
    last = versions.order_by("version").last()
    before = last if last and last.current else None
    if before and (before.graph, before.start) == (graph, draft.start):
        return None
    versions.update(current=False)
    number = last.version + 1 if last else 1
    new = Storyline.objects.create(
        agent=row, slug=draft.slug, version=number, start=draft.start, graph=graph, actor=actor
    )
    audit(
        actor=actor,
        action="Published storyline",
        subject=f"{row.slug}/{draft.slug}, version {number}",
        before=draft_of(before).model_dump() if before else None,
        after=draft_of(new).model_dump(),
    )
    return new


def withdraw(row: Agent, storyline: Storyline, *, actor: str) -> None:
    """It starts no more. People under way finish it."""
    storyline.current = False
    storyline.save(update_fields=["current"])
    subject = f"{row.slug}/{storyline.slug}, version {storyline.version}"
    audit(
        actor=actor,
        action="Withdrew storyline",
        subject=subject,
        before={"published": True},
        after={"published": False},
    )


def openings(agent: str) -> dict[str, str]:
    """When each of an agent's storylines starts, by slug."""
    rows = Storyline.objects.filter(agent__slug=agent, current=True).order_by("slug")
    return dict(rows.values_list("slug", "start"))


def find_storyline(agent: str, slug: str) -> Published:
    row = Storyline.objects.filter(agent__slug=agent, slug=slug, current=True).first()
    if row is None:
        raise NotFound("storyline")
    return Published(f"{slug}@{row.version}", Graph.model_validate(row.graph))
