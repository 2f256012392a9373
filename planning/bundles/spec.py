"""The shape of a bundle."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from planning.agents.spec import AgentSpec
from planning.knowledge.passages import Document
from planning.storylines import ALWAYS, StorylineDraft
from tenants.fields import Closed, Name, unique
from tenants.provisioning.spec import EndpointSpec, TenantSpec


class AgentEntry(AgentSpec):
    models: dict[Literal["quick", "planning"], Name] = {}
    knowledge: tuple[Document, ...] = Field((), max_length=1000)
    storylines: Annotated[
        tuple[StorylineDraft, ...], Field(max_length=100), AfterValidator(unique("slug"))
    ] = ()

    @model_validator(mode="after")
    def _suits_its_kind(self) -> Self:
        if self.kind != "guide" and (self.knowledge or self.storylines):
            raise ValueError("Only a guide has knowledge and storylines")
        if self.kind != "notebook" and self.sources:
            raise ValueError("Only a notebook agent has sources")
        if self.kind == "guide" and "planning" in self.models:
            raise ValueError("A guide plans only with the model that the operator assigned to its tenant")
        if sum(storyline.start == ALWAYS for storyline in self.storylines) > 1:
            raise ValueError("Only one storyline can start always")
        return self


class TenantEntry(TenantSpec):
    agents: Annotated[tuple[AgentEntry, ...], AfterValidator(unique("slug"))] = ()


class Bundle(Closed):
    endpoints: Annotated[tuple[EndpointSpec, ...], AfterValidator(unique("name"))] = ()
    tenants: Annotated[tuple[TenantEntry, ...], AfterValidator(unique("slug"))] = ()
