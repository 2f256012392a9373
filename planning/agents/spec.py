"""An agent's configuration."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from planning.agents.members import Member
from tenants.fields import Closed, Label, Prose, Sentence, Slug, unique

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
    replans: int = Field(0, ge=0, le=5)
    max_passes: int = Field(1, ge=1, le=20)
    max_tool_rounds: int = Field(5, ge=1, le=50)
    draft_conditions: bool = False
    review_plans: bool = False
    when_unattended: Literal["wait", "skip", "fail"] = "wait"
    approval_deadline: float | None = Field(None, gt=0, le=365 * 86_400)
    step_timeout: float = Field(300, gt=0, le=3600)
    max_tokens: int = Field(2048, ge=16, le=64_000)
    quick_temperature: Temperature = 0.1
    planning_temperature: Temperature = 0.1
    composition_prompt: Prose = ""

    @model_validator(mode="after")
    def _runs_only_what_was_reviewed(self) -> Self:
        if self.review_plans and self.replans:
            raise ValueError(
                "With review_plans, replans must be 0: a re-plan would run steps that nobody saw"
            )
        return self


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
