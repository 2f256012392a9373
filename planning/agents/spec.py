"""An agent's configuration."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from tenants.fields import Closed, Label, Name, Prose, Sentence, Slug, WebAddress, unique

Source = Literal["arxiv", "huggingface"]
Temperature = Annotated[float, Field(ge=0, le=2)]


class Settings(Closed):
    max_steps: int = Field(10, ge=1, le=500)
    max_depth: int = Field(5, ge=1, le=500)
    max_parallel: int = Field(8, ge=1, le=500)
    max_runs: int = Field(40, ge=1, le=10_000)
    retries: int = Field(1, ge=0, le=10)
    draft_retries: int = Field(1, ge=0, le=5)
    repairs: int = Field(2, ge=0, le=5)
    replans: int = Field(0, ge=0, le=0)
    step_timeout: float = Field(300, gt=0, le=3600)
    max_tokens: int = Field(2048, ge=16, le=64_000)
    quick_temperature: Temperature = 0.1
    planning_temperature: Temperature = 0.1
    composition_prompt: Prose = ""


class Member(Closed):
    """A model with instructions or, if it has a `url`, an HTTP service."""

    name: Name
    skills: tuple[Sentence, ...] = Field(min_length=1, max_length=20)
    instructions: Prose = ""
    url: WebAddress | None = None
    idempotent: bool = False

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        if self.url and self.instructions:
            raise ValueError(
                "A member has a url or instructions, not both: a service never sees instructions"
            )
        return self

    @property
    def repeatable(self) -> bool:
        """Whether calling it again is harmless when the outcome of a call is unknown."""
        return self.idempotent or self.url is None


class AgentSpec(Closed):
    slug: Slug
    kind: Literal["team", "guide", "notebook"]
    title: Label | None = None
    remit: Prose = ""
    instructions: Prose = ""
    description: Prose = ""
    starters: tuple[Sentence, ...] = Field((), max_length=6)
    sources: tuple[Source, ...] = Field((), max_length=2)
    settings: Settings = Settings()
    members: Annotated[tuple[Member, ...], Field(max_length=200), AfterValidator(unique("name"))] = ()

    def member(self, name: str) -> Member:
        return next(member for member in self.members if member.name == name)
