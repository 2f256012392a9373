"""The models that an agent's editor is told about."""

from pydantic import BaseModel

from tenants.features import may_plan_dynamically
from tenants.gateway.profile import Profile
from tenants.models import Assignment, Endpoint, Tenant
from tenants.provisioning.rules import granted_endpoints, objection
from tenants.scope import current_tenant


class ModelChoice(BaseModel):
    """Never an endpoint's address or key, which are the operator's."""

    name: str
    model: str
    region: str
    #: What the operator's test call found not to work.
    ignores_schemas: bool
    takes_no_temperature: bool


class ModelChoices(BaseModel):
    offered: list[ModelChoice]
    #: The operator's assignment, by role.
    assigned: dict[str, str]
    plans_dynamically: bool


def offered_endpoints() -> list[Endpoint]:
    tenant = Tenant.objects.get(id=current_tenant())
    return [each for each in granted_endpoints(tenant) if objection(tenant, each) is None]


def model_choices() -> ModelChoices:
    return ModelChoices(
        offered=[_choice(each) for each in offered_endpoints()],
        assigned=dict(Assignment.objects.filter(agent="").values_list("role", "endpoint__name")),
        plans_dynamically=may_plan_dynamically(),
    )


def _choice(endpoint: Endpoint) -> ModelChoice:
    profile = Profile.model_validate(endpoint.profile)
    return ModelChoice(
        name=endpoint.name,
        model=endpoint.model,
        region=endpoint.region,
        ignores_schemas=profile.schemas is False,
        takes_no_temperature=profile.temperature is False or endpoint.api == "anthropic",
    )
