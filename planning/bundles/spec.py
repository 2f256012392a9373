"""The shape of a bundle."""

from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from planning.agents.config import AgentConfig
from planning.storylines import ALWAYS, MAX_STORYLINES, StorylineDraft
from tenants.fields import Closed, Name, unique
from tenants.provisioning.spec import EndpointSpec, TenantSpec


class EndpointEntry(EndpointSpec):
    #: Reading a bundle turns this into `api_key`.
    api_key_env: Name | None = None

    @model_validator(mode="after")
    def _has_one_key(self) -> Self:
        if self.api_key is not None and self.api_key_env is not None:
            raise ValueError("Give api_key or api_key_env, not both")
        return self


class AgentEntry(AgentConfig):
    storylines: Annotated[
        tuple[StorylineDraft, ...], Field(max_length=MAX_STORYLINES), AfterValidator(unique("slug"))
    ] = ()

    @model_validator(mode="after")
    def _can_start_them(self) -> Self:
        if self.kind != "guide" and self.storylines:
            raise ValueError("Only a guide has storylines")
        if sum(storyline.start == ALWAYS for storyline in self.storylines) > 1:
            raise ValueError("Only one storyline can start always")
        return self


class TenantEntry(TenantSpec):
    agents: Annotated[tuple[AgentEntry, ...], AfterValidator(unique("slug"))] = ()


class Bundle(Closed):
    endpoints: Annotated[tuple[EndpointEntry, ...], AfterValidator(unique("name"))] = ()
    tenants: Annotated[tuple[TenantEntry, ...], AfterValidator(unique("slug"))] = ()
