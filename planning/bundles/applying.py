"""Makes the database match a bundle, all or nothing."""

import os
from collections.abc import Iterator
from dataclasses import replace

from planning.bundles.spec import Bundle, TenantEntry
from planning.editing.agents import write_agent
from planning.models import Agent, Storyline
from planning.storylines import publish, withdraw
from tenants.models import Endpoint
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
        for entry in bundle.tenants:
            report.append(_line("tenant", entry.slug, created=new[entry.slug]))
            with as_tenant(save_tenant(entry, actor=ACTOR).id):
                report += _apply_agents(entry)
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


def _apply_agents(entry: TenantEntry) -> Iterator[str]:
    for agent in entry.agents:
        stored = Agent.objects.select_for_update().filter(slug=agent.slug).first()
        row, name = write_agent(agent, stored, actor=ACTOR), f"{entry.slug}/{agent.slug}"
        yield _line("agent", name, created=stored is None)
        kept = [draft.slug for draft in agent.storylines]
        for each in Storyline.objects.filter(agent=row, current=True).exclude(slug__in=kept):
            withdraw(row, each, actor=ACTOR)
            yield f"Withdrew storyline {name}/{each.slug}"
        for draft in agent.storylines:
            if new := publish(row, draft, actor=ACTOR):
                yield f"Published storyline {name}/{new.slug}, version {new.version}"


def _line(kind: str, name: str, *, created: bool) -> str:
    return f"{'Created' if created else 'Updated'} {kind} {name}"
