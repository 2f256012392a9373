"""A file of scripted conversations: what the user does in each turn, and what is expected of it."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from execution.plans.shapes import Stage, Verdict
from planning.bundles.documents import Document
from planning.decisions.route import GuideRoute, NotebookRoute, TeamRoute
from tenants.fields import Closed, Label, Name, Slug
from tenants.problems import parse

#: One text stands for a list of one.
Texts = Annotated[
    tuple[str, ...], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)
]


class Expectation(Closed):
    """What is left out is not checked."""

    route: Literal[TeamRoute, GuideRoute, NotebookRoute] | None = None
    member: Name | None = None
    storyline: Slug | None = None
    offer: bool | None = None
    approval: bool | None = None
    #: Exactly the items that are ticked in the plan: their ids, or their values by id.
    ticks: tuple[Slug, ...] | dict[Slug, str] | None = None
    stage: Stage | Literal["none"] | None = None
    step: Name | None = None
    members: Texts | None = None
    reply_has: Texts = ()
    reply_lacks: Texts = ()


class Turn(Closed):
    say: str | None = Field(None, min_length=1)
    #: The Plan toggle.
    plan: bool = False
    form: dict[Slug, str] | None = None
    accept: Literal["offer", "approval"] | None = None
    decline: Literal["offer", "approval"] | None = None
    verdict: Verdict | None = None
    expect: Expectation = Expectation()

    @model_validator(mode="after")
    def _does_one_thing(self) -> Self:
        if (
            sum(each is not None for each in (self.say, self.form, self.accept, self.decline, self.verdict))
            != 1
        ):
            raise ValueError("A turn has exactly one of say, form, accept, decline and verdict")
        if self.verdict == "revise":
            raise ValueError("To revise a plan, say what should change")
        return self


class Script(Closed):
    name: Label
    agent: Slug
    locale: Name | None = None
    context: dict[Name, str] | None = None
    #: Gives the conversation a new project, as a notebook agent needs.
    project: bool = False
    turns: tuple[Turn, ...] = Field(min_length=1)

    @model_validator(mode="after")
    def _can_fail(self) -> Self:
        if all(turn.expect == Expectation() for turn in self.turns):
            raise ValueError("This conversation expects nothing. Give a turn an `expect`")
        return self


class Scripts(Closed):
    conversations: tuple[Script, ...] = Field(min_length=1)


def read_scripts(path: Path) -> tuple[Script, ...]:
    document = Document.at(path)
    with document.locating():
        return parse(Scripts, document.data() or {}).conversations
