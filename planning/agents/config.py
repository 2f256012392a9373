"""All that a tenant sets on an agent, apart from its storylines."""

from typing import Literal, Self

from pydantic import Field, model_validator

from planning.agents.spec import AgentSpec
from planning.knowledge.passages import Document
from tenants.fields import Name


class AgentConfig(AgentSpec):
    """Plans record only the `AgentSpec`, since they must name no endpoint, and knowledge is large."""

    models: dict[Literal["quick", "planning"], Name] = {}
    knowledge: tuple[Document, ...] = Field((), max_length=1000)

    @model_validator(mode="after")
    def _suits_its_kind(self) -> Self:
        if self.kind != "guide" and self.knowledge:
            raise ValueError("Only a guide has knowledge")
        if self.kind != "notebook" and self.sources:
            raise ValueError("Only a notebook agent has sources")
        if self.kind == "guide" and "planning" in self.models:
            raise ValueError("A guide plans only with the model that the operator assigned to its tenant")
        return self
