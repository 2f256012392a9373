"""Writes what is stored as a bundle, which changes nothing when it is applied."""

import json
import re
from collections.abc import Sequence
from typing import Any, Literal

import yaml
from django.db.models import Q

from planning.bundles.secrets import for_export
from planning.editing.agents import config_of
from planning.graph.steps import Graph
from planning.models import Agent, Storyline
from tenants.models import Assignment, Endpoint, Grant, Tenant
from tenants.provisioning.saving import describe_endpoint, describe_tenant, usual_endpoint
from tenants.provisioning.spec import EndpointSpec, TenantSpec
from tenants.scope import across_tenants, as_tenant

Format = Literal["yaml", "json"]
WIDTH = 100


def export_bundle(only: Sequence[Tenant] = ()) -> dict[str, Any]:
    """Everything, or these tenants with the endpoints that they use."""
    with across_tenants():
        endpoints = Endpoint.objects.select_related("reserved_for").order_by("name")
        if only:
            endpoints = endpoints.filter(
                Q(reserved_for__in=only)
                | Q(id__in=Assignment.objects.filter(tenant__in=only).values("endpoint"))
                | Q(id__in=Grant.objects.filter(tenant__in=only).values("endpoint"))
            )
        tenants = sorted(set(only or Tenant.objects.all()), key=str)
        return dict(
            for_export({"endpoints": list(map(_endpoint, endpoints)), "tenants": list(map(_tenant, tenants))})
        )


def written(bundle: dict[str, Any], format: Format) -> str:
    if format == "json":
        return json.dumps(bundle, indent=2, ensure_ascii=False) + "\n"
    return yaml.dump(bundle, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=WIDTH)


def _endpoint(endpoint: Endpoint) -> dict[str, object]:
    values, usual = describe_endpoint(endpoint), describe_endpoint(usual_endpoint(endpoint.api))
    return {key: values[key] for key in EndpointSpec.model_fields if values.get(key) != usual.get(key)}


def _tenant(tenant: Tenant) -> dict[str, object]:
    # Defaults are written too, since a tenant's key that is left out would keep whatever is stored.
    values = describe_tenant(tenant)
    entry = {key: "" if values[key] is None else values[key] for key in TenantSpec.model_fields}
    with as_tenant(tenant.id):
        return entry | {"agents": list(map(_agent, Agent.objects.order_by("slug")))}


def _agent(row: Agent) -> dict[str, Any]:
    entry = config_of(row).model_dump(mode="json", exclude_defaults=True)
    for member in entry.get("members", ()):
        member["skills"] = [skill["name"] if len(skill) == 1 else skill for skill in member["skills"]]
    storylines = Storyline.objects.filter(agent=row, current=True).order_by("slug")
    if row.spec["kind"] == "guide":
        entry["storylines"] = list(map(_storyline, storylines))
    return entry


def _storyline(row: Storyline) -> dict[str, Any]:
    graph = Graph.model_validate(row.graph).model_dump(mode="json", exclude_defaults=True)
    return {"slug": row.slug, **({"start": row.start} if row.start else {}), **graph}


class _Dumper(yaml.SafeDumper):
    """As a person would write it: lists indented, short things on one line, and paragraphs as blocks."""

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)

    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> yaml.ScalarNode:
        # YAML takes these for line breaks, and only an escape keeps them.
        style = '"' if re.search("[\x85\u2028\u2029]", value) else "|" if "\n" in value else style
        return super().represent_scalar(tag, value, style)

    def represent_data(self, data: Any) -> yaml.Node:
        node = super().represent_data(data)
        if isinstance(node, yaml.CollectionNode):
            items = data.values() if isinstance(data, dict) else data
            plain = not any(isinstance(item, dict | list) or "\n" in str(item) for item in items)
            node.flow_style = plain and len(str(data)) < WIDTH * 0.7
        return node
