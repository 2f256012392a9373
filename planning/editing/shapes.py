"""What the editors in the browser are given. Their TypeScript types are generated from these."""

from typing import Any

from pydantic import BaseModel, TypeAdapter
from pydantic.json_schema import GenerateJsonSchema

from planning.agents.budget import WorstCase
from planning.agents.config import AgentConfig
from planning.editing.choices import ModelChoices
from planning.graph.steps import Graph
from tenants.problems import Fault


class Control(BaseModel):
    """One setting, as its JSON Schema describes it."""

    title: str
    description: str
    default: bool | float | str | None
    type: str = "number"
    enum: list[str] = []
    minimum: float | None = None
    maximum: float | None = None


class Editor(BaseModel):
    editable: bool
    csrf: str


class SavedAgent(BaseModel):
    version: int
    config: AgentConfig


class StorylineRow(BaseModel):
    slug: str
    title: str
    start: str
    live: int | None
    has_draft: bool


class AgentPage(Editor):
    saved: SavedAgent
    controls: dict[str, Control]
    models: ModelChoices
    budget: WorstCase
    storylines: list[StorylineRow]


class SavedStoryline(StorylineRow):
    stamp: str
    #: Steps as in a `Graph`, except that a draft's values may have faults.
    steps: list[Any]
    faults: list[Fault]


class StorylinePage(Editor):
    agent: str
    members: list[str]
    saved: SavedStoryline


class _AsSent(GenerateJsonSchema):
    def field_is_required(self, field: object, total: bool) -> bool:
        return True


def editor_schema() -> dict[str, Any]:
    shapes: TypeAdapter[object] = TypeAdapter(AgentPage | StorylinePage | Graph)
    return {"title": "EditorShape", **shapes.json_schema(mode="serialization", schema_generator=_AsSent)}
