"""An agent's configuration."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from planning.agents.members import Member
from planning.agents.settings import Settings
from tenants.fields import Closed, Label, Prose, Sentence, Slug, unique

Source = Literal["arxiv", "huggingface"]


class AgentSpec(Closed):
    slug: Slug
    kind: Literal["team", "guide", "notebook"]
    title: Label | None = None
    remit: Prose = ""
    instructions: Prose = ""
    description: Prose = ""
    starters: tuple[Sentence, ...] = Field((), max_length=6)
    paused: bool = False
    sources: tuple[Source, ...] = Field((), max_length=2)
    settings: Settings = Settings()
    members: Annotated[tuple[Member, ...], Field(max_length=200), AfterValidator(unique("name"))] = ()

    def member(self, name: str) -> Member:
        return next(member for member in self.members if member.name == name)
