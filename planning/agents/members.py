"""A team's members: their skills, their tools, and whose approval they need."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from tenants.fields import Closed, Label, Name, Prose, Sentence, WebAddress

Audience = Literal["user", "staff"]


class Skill(Closed):
    """Written as a sentence, or in full."""

    name: Sentence
    description: Prose = Field("", max_length=2000)
    examples: tuple[Label, ...] = Field((), max_length=5)

    def __str__(self) -> str:
        described = f"{self.name}: {self.description}" if self.description else self.name
        return f"{described} (for example: {' / '.join(self.examples)})" if self.examples else described


class ToolServer(Closed):
    """An MCP server. What it says of its own tools' safety is not trusted; the tenant declares that here."""

    url: WebAddress
    only: tuple[Label, ...] | None = None
    idempotent: tuple[Label, ...] = ()
    #: For all its tools, or by tool.
    approval: Audience | dict[Label, Audience] | None = None

    def approver(self, tool: str) -> Audience | None:
        return self.approval.get(tool) if isinstance(self.approval, dict) else self.approval


def _skill(written: object) -> object:
    return {"name": written} if isinstance(written, str) else written


class Member(Closed):
    """A model with instructions and tools or, if it has a `url`, an HTTP service."""

    name: Name
    skills: tuple[Annotated[Skill, BeforeValidator(_skill, json_schema_input_type=Skill | str)], ...] = Field(
        min_length=1, max_length=20
    )
    instructions: Prose = ""
    tools: tuple[ToolServer, ...] = Field((), max_length=10)
    url: WebAddress | None = None
    idempotent: bool = False
    approval: Audience | None = None

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        if self.url and (self.instructions or self.tools):
            raise ValueError(
                "A member with a url is a service, which is given neither instructions nor tools"
            )
        return self

    @property
    def repeatable(self) -> bool:
        """Whether calling it again is harmless when the outcome of a call is unknown."""
        return self.idempotent or self.url is None

    @property
    def may_act(self) -> bool:
        """Whether it can change something in the world, so that a re-plan must not use it a second time."""
        return not self.repeatable or bool(self.tools)

    @property
    def harmless(self) -> bool:
        """Whether a call that nobody asked for would cost only its time."""
        return not (self.may_act or self.approval)
