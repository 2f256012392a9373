"""Storylines: plans that a tenant writes. Publishing validates one and freezes a version."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from planning.agents.spec import AgentSpec
from planning.graph.steps import Graph
from planning.graph.validator import validate
from planning.models import Agent, Storyline
from tenants.fields import Closed, Label, Prose, Slug
from tenants.problems import Fault, Invalid, NotFound

ALWAYS = "always"
MAX_STEPS = 100


class StorylineDraft(Closed):
    slug: Slug
    title: Label
    start: Prose = ""
    steps: list[Any]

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


def publish(row: Agent, agent: AgentSpec, drafts: Sequence[StorylineDraft]) -> Iterator[Storyline]:
    """Make these the agent's storylines, and yield each version that is new."""
    versions = Storyline.objects.filter(agent=row)
    versions.exclude(slug__in=[draft.slug for draft in drafts]).update(current=False)
    for draft in drafts:
        graph = draft.graph(agent).model_dump(mode="json")
        last = versions.filter(slug=draft.slug).order_by("version").last()
        if last and last.current and (last.graph, last.start) == (graph, draft.start):
            continue
        versions.filter(slug=draft.slug).update(current=False)
        number = last.version + 1 if last else 1
        yield Storyline.objects.create(
            agent=row, slug=draft.slug, version=number, start=draft.start, graph=graph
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
