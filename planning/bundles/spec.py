"""The shape of a bundle."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, SecretStr, StringConstraints, model_validator

from planning.agents.spec import AgentSpec
from planning.knowledge.passages import Document
from planning.storylines import ALWAYS, StorylineDraft
from tenants.fields import Closed, Label, Name, Slug, WebAddress, unique
from tenants.vocabulary import Api, Feature, ModelRole, Tier

Region = Annotated[Name, AfterValidator(str.lower)]
Host = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_.:-]+(/\d{1,3})?$", max_length=253)]
Seconds = Annotated[float, Field(gt=0, le=3600)]


class EndpointEntry(Closed):
    name: Name
    api: Api
    base_url: WebAddress
    model: Label
    region: Region | None = None
    api_key: SecretStr | None = None
    api_key_env: Name | None = None
    api_version: Annotated[Name, Field(max_length=32)] | None = None
    timeout: Seconds | None = None
    quick_timeout: Seconds | None = None
    context_tokens: int | None = Field(None, ge=256, le=100_000_000)

    @model_validator(mode="after")
    def _has_one_key(self) -> Self:
        if self.api_key is not None and self.api_key_env is not None:
            raise ValueError("Give api_key or api_key_env, not both")
        return self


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


class TenantEntry(Closed):
    """A key that is left out keeps what the tenant has, so a partial bundle cannot lift a restriction."""

    slug: Slug
    tier: Tier = "free"
    features: dict[Feature, bool] = {}
    regions: list[Region] = []
    private_hosts: list[Host] = []
    approved_hosts: list[Host] = []
    models: dict[ModelRole, Name] = {}
    grants: list[Name] = []
    agents: Annotated[tuple[AgentEntry, ...], AfterValidator(unique("slug"))] = ()


class Bundle(Closed):
    endpoints: Annotated[tuple[EndpointEntry, ...], AfterValidator(unique("name"))] = ()
    tenants: Annotated[tuple[TenantEntry, ...], AfterValidator(unique("slug"))] = ()
