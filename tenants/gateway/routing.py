"""Which endpoint serves a call, and whether the call may go there."""

from tenants.gateway.calls import ModelError, Prompt
from tenants.models import Assignment, Endpoint
from tenants.problems import Forbidden
from tenants.provisioning.rules import granted_endpoints, not_granted, objection
from tenants.scope import current_tenant
from tenants.vocabulary import ModelRole


class TenantSuspended(Forbidden):
    """Not a `ModelError`, since the work has not failed: it waits for the suspension to be lifted."""


def assignment_for(role: ModelRole, agent: str) -> Assignment | None:
    """The agent's own assignment, or else the tenant's."""
    return (
        Assignment.objects.filter(tenant_id=current_tenant(), role=role, agent__in=(agent, ""))
        .select_related("tenant", "endpoint")
        .order_by("-agent")
        .first()
    )


def endpoint_for(role: ModelRole, agent: str) -> Endpoint:
    assignment = assignment_for(role, agent)
    if assignment is None:
        raise ModelError("unassigned", f"No endpoint is assigned to the {role} role.")
    tenant, endpoint = assignment.tenant, assignment.endpoint
    if tenant.suspended:
        raise TenantSuspended("This tenant is suspended, so it makes no model calls.")
    fault = objection(tenant, endpoint)
    if not fault and assignment.agent and not granted_endpoints(tenant).contains(endpoint):
        fault = not_granted(endpoint)
    if fault:
        raise ModelError("out_of_region" if fault.code == "out_of_region" else "unassigned", fault.detail)
    return endpoint


def require_fit(endpoint: Endpoint, prompt: Prompt) -> None:
    if endpoint.context_tokens and (tokens := prompt.estimated_tokens) > endpoint.context_tokens:
        raise ModelError(
            "too_long",
            f"Endpoint {endpoint.name} takes {endpoint.context_tokens} tokens, "
            f"and this prompt has about {tokens}.",
        )
