"""Makes the database match a bundle, all or nothing."""

from collections.abc import Iterator
from dataclasses import replace

from django.db import transaction

from planning.agents.members import Member
from planning.agents.spec import AgentSpec
from planning.bundles.differences import Difference, Trail
from planning.bundles.secrets import restored
from planning.bundles.spec import AgentEntry, Bundle
from planning.editing.agents import KEEPS_ITS_KIND, write_agent
from planning.models import Agent, Storyline
from planning.storylines import publish, withdraw
from tenants.models import Endpoint, Tenant
from tenants.problems import Fault, Invalid, suggestion
from tenants.provisioning.rules import keeping_rules
from tenants.provisioning.saving import ensure_tenant, save_endpoint, save_tenant
from tenants.scope import across_tenants, as_tenant

ACTOR = "command:apply"


def apply_bundle(bundle: Bundle, *, dry_run: bool = False) -> list[Difference]:
    """Return what it changed, or raise `Invalid` and change nothing. A dry run is rolled back."""
    with across_tenants(), transaction.atomic():
        try:
            with keeping_rules():
                trail = Trail(ACTOR)
                _store(bundle)
        except Invalid as invalid:
            places = dict(_places(bundle))
            raise Invalid(
                [replace(fault, place=places.get(fault.place, fault.place)) for fault in invalid.faults]
            ) from None
        differences = list(trail.differences())
        transaction.set_rollback(dry_run)
    return differences


def _store(bundle: Bundle) -> None:
    for entry in bundle.tenants:
        ensure_tenant(entry.slug, actor=ACTOR)
    if faults := list(_reference_faults(bundle)):
        raise Invalid(faults)
    for index, endpoint in enumerate(bundle.endpoints):
        stored = Endpoint.objects.filter(name=endpoint.name).values_list("base_url", flat=True)
        address = restored(endpoint.base_url, list(stored), f"endpoints[{index}].base_url")
        save_endpoint(endpoint.model_copy(update={"base_url": address}), actor=ACTOR)
    for index, entry in enumerate(bundle.tenants):
        with as_tenant(save_tenant(entry, actor=ACTOR).id):
            for number, agent in enumerate(entry.agents):
                _store_agent(agent, f"tenants[{index}].agents[{number}]")


def _store_agent(agent: AgentEntry, place: str) -> None:
    stored = Agent.objects.select_for_update().filter(slug=agent.slug).first()
    if stored and stored.spec["kind"] != agent.kind:
        raise Invalid([replace(KEEPS_ITS_KIND, place=f"{place}.kind")])
    before = {each.name: each for each in AgentSpec.model_validate(stored.spec).members} if stored else {}
    members = tuple(
        _with_secrets(each, before.get(each.name), f"{place}.members[{index}]")
        for index, each in enumerate(agent.members)
    )
    row = write_agent(agent.model_copy(update={"members": members}), stored, actor=ACTOR)
    kept = [draft.slug for draft in agent.storylines]
    for each in Storyline.objects.filter(agent=row, current=True).exclude(slug__in=kept):
        withdraw(row, each, actor=ACTOR)
    for draft in agent.storylines:
        publish(row, draft, actor=ACTOR)


def _with_secrets(member: Member, stored: Member | None, place: str) -> Member:
    urls = [tool.url for tool in stored.tools] if stored else []
    tools = tuple(
        # Two servers can differ in their secrets alone, so the one in the same position comes first.
        tool.model_copy(
            update={"url": restored(tool.url, urls[index:] + urls, f"{place}.tools[{index}].url")}
        )
        for index, tool in enumerate(member.tools)
    )
    url = member.url and restored(member.url, [stored.url] if stored and stored.url else [], f"{place}.url")
    return member.model_copy(update={"url": url, "tools": tools})


def _reference_faults(bundle: Bundle) -> Iterator[Fault]:
    for index, endpoint in enumerate(bundle.endpoints):
        if (slug := endpoint.reserved_for) and not Tenant.objects.filter(slug=slug).exists():
            yield Fault("unknown_tenant", f"endpoints[{index}].reserved_for", f'There is no tenant "{slug}".')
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
                detail = f'No endpoint is named "{name}".{suggestion(name, known)}'
                yield Fault("unknown_endpoint", f"tenants[{index}].{place}", detail)


def _places(bundle: Bundle) -> Iterator[tuple[str, str]]:
    """Where in the bundle each place is that `keeping_rules` may name."""
    for index, tenant in enumerate(bundle.tenants):
        named, here = f"tenant {tenant.slug}", f"tenants[{index}]"
        yield from ((f"{named}, models.{role}", f"{here}.models.{role}") for role in tenant.models)
        if tenant.grants:
            yield f"{named}, grants", f"{here}.grants"
        for number, agent in enumerate(tenant.agents):
            for role in agent.models:
                yield f"{named}, agent {agent.slug}, models.{role}", f"{here}.agents[{number}].models.{role}"
