"""Saves an agent as a new version, whether a page, the API or a bundle changes it."""

import hashlib
from collections.abc import Iterator
from typing import Any

from planning.agents.config import AgentConfig
from planning.agents.spec import AgentSpec
from planning.editing.choices import offered_endpoints
from planning.editing.shapes import SavedAgent
from planning.knowledge.shelf import knowledge_columns
from planning.models import Agent, AgentVersion, Storyline
from planning.storylines import draft_of
from tenants.audit import audit
from tenants.models import Assignment, Endpoint
from tenants.problems import Fault, Invalid, NotFound, StaleRevision
from tenants.provisioning.rules import keeping_rules

KEEPS_ITS_KIND = Fault("bad_shape", "kind", "An agent keeps its kind. Add another agent instead.")


def agent_row(slug: str, *, locked: bool = False) -> Agent:
    rows = Agent.objects.select_for_update() if locked else Agent.objects.all()
    if (row := rows.filter(slug=slug).first()) is None:
        raise NotFound("agent")
    return row


def config_of(row: Agent) -> AgentConfig:
    models = Assignment.objects.filter(agent=row.slug).values_list("role", "endpoint__name")
    return AgentConfig.model_validate({**row.spec, "models": dict(models), "knowledge": row.knowledge})


def saved_agent(row: Agent) -> SavedAgent:
    return SavedAgent(version=row.version, config=config_of(row))


@keeping_rules()
def save_agent(config: AgentConfig, *, replacing: int, actor: str) -> Agent:
    """`replacing` is the version that the editor began with, or 0 for a new agent."""
    row = Agent.objects.select_for_update().filter(slug=config.slug).first()
    if row and not replacing:
        raise Invalid([Fault("taken", "slug", f'There is already an agent called "{config.slug}".')])
    if row is None and replacing:
        raise NotFound("agent")
    if row and row.version != replacing:
        last = AgentVersion.objects.defer("config").get(agent=row, version=row.version)
        raise StaleRevision(f"{last.author} saved version {last.version} while you were editing.")
    if faults := list(_faults(config, row)):
        raise Invalid(faults)
    return write_agent(config, row, actor=actor)


def write_agent(config: AgentConfig, row: Agent | None, *, actor: str) -> Agent:
    """Does nothing if nothing differs. The caller holds the row's lock, within `keeping_rules`."""
    after = config.model_dump(mode="json", include=set(AgentConfig.model_fields))
    before = row and config_of(row).model_dump(mode="json")
    if row and before == after:
        return row
    row = row or Agent(slug=config.slug, version=0)
    row.version += 1
    row.spec = {key: after[key] for key in AgentSpec.model_fields}
    for column, value in knowledge_columns(config.knowledge).items():
        setattr(row, column, value)
    row.save()
    AgentVersion.objects.create(agent=row, version=row.version, actor=actor, config=after)
    Assignment.objects.filter(agent=row.slug).delete()
    for role, name in config.models.items():
        Assignment.objects.create(role=role, agent=row.slug, endpoint=Endpoint.objects.get(name=name))
    audit(
        actor=actor,
        action="Changed agent" if before else "Added agent",
        subject=f"{row.slug}, version {row.version}",
        before=_for_audit(before) if before else None,
        after=_for_audit(after),
    )
    return row


def _faults(config: AgentConfig, row: Agent | None) -> Iterator[Fault]:
    offered = [each.name for each in offered_endpoints()]
    for role, name in config.models.items():
        # The same words whether or not it exists: another tenant's endpoints are none of this one's business.
        if name not in offered:
            yield Fault("not_granted", f"models.{role}", f'"{name}" is not among the tenant\'s models.')
    if row is None:
        return
    if row.spec["kind"] != config.kind:
        yield KEEPS_ITS_KIND
        return
    for storyline in Storyline.objects.filter(agent=row, current=True):
        for fault in draft_of(storyline).faults(config):
            detail = f'This would break the published storyline "{storyline.slug}". {fault.detail}'
            yield Fault(fault.code, "members", detail)


def _for_audit(config: dict[str, Any]) -> dict[str, Any]:
    """The versions hold the documents themselves."""

    def summary(text: str) -> str:
        return f"{len(text):,} characters, digest {hashlib.sha256(text.encode()).hexdigest()[:8]}"

    return {**config, "knowledge": [{**each, "text": summary(each["text"])} for each in config["knowledge"]]}
