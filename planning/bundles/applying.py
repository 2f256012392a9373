"""Makes the database match a bundle, all or nothing."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import replace

from planning.agents.spec import AgentSpec
from planning.bundles.spec import Bundle, TenantEntry
from planning.knowledge.shelf import knowledge_columns
from planning.models import Agent
from planning.storylines import publish
from tenants.models import Assignment, Endpoint
from tenants.problems import Fault, Invalid
from tenants.provisioning.rules import keeping_rules
from tenants.provisioning.saving import ensure_tenant, save_endpoint, save_tenant
from tenants.provisioning.spec import EndpointSpec
from tenants.scope import across_tenants, as_tenant

ACTOR = "command:apply"


def apply_bundle(bundle: Bundle) -> list[str]:
    """Return a line for each thing applied, or raise `Invalid` and change nothing."""
    with across_tenants(), keeping_rules():
        if faults := list(_reference_faults(bundle)):
            raise Invalid(faults)
        new = {entry.slug: ensure_tenant(entry.slug, actor=ACTOR)[1] for entry in bundle.tenants}
        report = [_apply_endpoint(entry) for entry in bundle.endpoints]
        endpoints = Endpoint.objects.in_bulk(field_name="name")
        for entry in bundle.tenants:
            report.append(_line("tenant", entry.slug, created=new[entry.slug]))
            with as_tenant(save_tenant(entry, actor=ACTOR).id):
                report += _apply_agents(entry, endpoints)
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


def _apply_endpoint(entry: EndpointSpec) -> str:
    known = Endpoint.objects.filter(name=entry.name).exists()
    save_endpoint(entry, actor=ACTOR)
    return _line("endpoint", entry.name, created=not known)


def _apply_agents(entry: TenantEntry, endpoints: Mapping[str, Endpoint]) -> list[str]:
    report = []
    for agent in entry.agents:
        spec = agent.model_dump(mode="json", include=set(AgentSpec.model_fields))
        columns = {"spec": spec, **knowledge_columns(agent.knowledge)}
        row, created = Agent.objects.update_or_create(slug=agent.slug, defaults=columns)
        Assignment.objects.filter(agent=agent.slug).delete()
        Assignment.objects.bulk_create(
            Assignment(role=role, agent=agent.slug, endpoint=endpoints[name])
            for role, name in agent.models.items()
        )
        report.append(_line("agent", f"{entry.slug}/{agent.slug}", created=created))
        for each in publish(row, agent, agent.storylines):
            report.append(
                f"Published storyline {entry.slug}/{agent.slug}/{each.slug}, version {each.version}"
            )
    return report


def _line(kind: str, name: str, *, created: bool) -> str:
    return f"{'Created' if created else 'Updated'} {kind} {name}"
