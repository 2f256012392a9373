"""Makes the database match a bundle, all or nothing."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import replace

from django.db import transaction

from planning.agents.spec import AgentSpec
from planning.bundles.spec import Bundle, EndpointEntry, TenantEntry
from planning.knowledge.shelf import knowledge_columns
from planning.models import Agent
from planning.storylines import publish
from tenants.models import Assignment, Endpoint, Grant, Tenant
from tenants.problems import Fault, Invalid
from tenants.scope import across_tenants, as_tenant
from tenants.sealing import seal

TENANT_COLUMNS = {"tier", "features", "regions", "private_hosts", "approved_hosts"}
# Ollama loads its model on the first call, often onto a CPU, and cuts a prompt past its default context.
OLLAMA_DEFAULTS = {"timeout": 300, "quick_timeout": 120, "context_tokens": 4096}


@transaction.atomic
def apply_bundle(bundle: Bundle) -> list[str]:
    """Return a line for each thing applied, or raise `Invalid` and change nothing."""
    if faults := list(_reference_faults(bundle)):
        raise Invalid(faults)
    report = [_apply_endpoint(entry) for entry in bundle.endpoints]
    endpoints = Endpoint.objects.in_bulk(field_name="name")
    for entry in bundle.tenants:
        report += _apply_tenant(entry, endpoints)
    if faults := list(_assignment_faults()):
        raise Invalid(faults)
    return report


def _reference_faults(bundle: Bundle) -> Iterator[Fault]:
    for index, endpoint in enumerate(bundle.endpoints):
        if endpoint.api_key_env and not os.environ.get(endpoint.api_key_env):
            detail = f"The environment variable {endpoint.api_key_env} is not set."
            yield Fault("missing_secret", f"endpoints[{index}].api_key_env", detail)
    known = {entry.name for entry in bundle.endpoints}.union(Endpoint.objects.values_list("name", flat=True))
    for index, tenant in enumerate(bundle.tenants):
        named = {f"models.{role}": name for role, name in tenant.models.items()}
        named |= {f"grants[{number}]": name for number, name in enumerate(tenant.grants)}
        for number, agent in enumerate(tenant.agents):
            named |= {f"agents[{number}].models.{role}": name for role, name in agent.models.items()}
            for position, storyline in enumerate(agent.storylines):
                under = f"tenants[{index}].agents[{number}].storylines[{position}]"
                for fault in storyline.faults(agent):
                    yield replace(fault, place=f"{under}.{fault.place}")
        for place, name in named.items():
            if name not in known:
                yield Fault(
                    "unknown_endpoint", f"tenants[{index}].{place}", f'No endpoint is named "{name}".'
                )


def _apply_endpoint(entry: EndpointEntry) -> str:
    stored = Endpoint.objects.filter(name=entry.name).first()
    columns = entry.model_dump(exclude={"api_key", "api_key_env"}, exclude_none=True)
    endpoint = Endpoint(**(OLLAMA_DEFAULTS if entry.api == "ollama" else {}) | columns)
    if entry.api_key_env:
        endpoint.sealed_key = seal(os.environ[entry.api_key_env].strip())
    elif entry.api_key is not None:
        key = entry.api_key.get_secret_value().strip()
        endpoint.sealed_key = key and seal(key)
    elif stored and stored.base_url == entry.base_url:
        # A stored key is kept for its own address only: it must not follow the name to another server.
        endpoint.sealed_key = stored.sealed_key
    endpoint.pk = stored.pk if stored else None
    endpoint.save()
    return _line("endpoint", entry.name, created=stored is None)


def _apply_tenant(entry: TenantEntry, endpoints: Mapping[str, Endpoint]) -> list[str]:
    def assign(models: Mapping[str, str], agent: str) -> None:
        Assignment.objects.filter(agent=agent).delete()
        Assignment.objects.bulk_create(
            Assignment(role=role, agent=agent, endpoint=endpoints[name]) for role, name in models.items()
        )

    columns = entry.model_dump(include=TENANT_COLUMNS, exclude_unset=True)
    tenant, created = Tenant.objects.update_or_create(slug=entry.slug, defaults=columns)
    report = [_line("tenant", entry.slug, created=created)]
    with as_tenant(tenant.id):
        if "models" in entry.model_fields_set:
            assign({str(role): name for role, name in entry.models.items()}, agent="")
        if "grants" in entry.model_fields_set:
            Grant.objects.all().delete()
            Grant.objects.bulk_create(Grant(endpoint=endpoints[name]) for name in set(entry.grants))
        for agent in entry.agents:
            spec = agent.model_dump(mode="json", include=set(AgentSpec.model_fields))
            columns = {"spec": spec, **knowledge_columns(agent.knowledge)}
            row, created = Agent.objects.update_or_create(slug=agent.slug, defaults=columns)
            assign({str(role): name for role, name in agent.models.items()}, agent=agent.slug)
            report.append(_line("agent", f"{entry.slug}/{agent.slug}", created=created))
            for each in publish(row, agent, agent.storylines):
                report.append(
                    f"Published storyline {entry.slug}/{agent.slug}/{each.slug}, version {each.version}"
                )
    return report


def _assignment_faults() -> Iterator[Fault]:
    """Checks every tenant, since moving an endpoint can strand one that the bundle does not name."""
    with across_tenants():
        assignments = list(Assignment.objects.select_related("tenant", "endpoint"))
        offered = set(Grant.objects.values_list("tenant", "endpoint"))
    offered |= {(each.tenant_id, each.endpoint_id) for each in assignments if not each.agent}
    for each in assignments:
        tenant, endpoint = each.tenant, each.endpoint
        place = f"tenant {tenant}{each.agent and f', agent {each.agent}'}, models.{each.role}"
        if not tenant.allows_region(endpoint.region):
            detail = (
                f'The endpoint "{endpoint}" is in {endpoint.region or "no stated region"}, '
                f"outside the tenant's regions ({', '.join(tenant.regions)})."
            )
            yield Fault("out_of_region", place, detail)
        if (tenant.id, endpoint.id) not in offered:
            yield Fault("not_granted", place, f'The endpoint "{endpoint}" is not among the tenant\'s grants.')


def _line(kind: str, name: str, *, created: bool) -> str:
    return f"{'Created' if created else 'Updated'} {kind} {name}"
