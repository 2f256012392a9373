"""Stores endpoints and tenants, and audits the change. Call these across tenants, inside `keeping_rules`."""

from collections.abc import Mapping

from django.forms.models import model_to_dict

from tenants.audit import audit
from tenants.models import Assignment, Endpoint, Evaluation, Grant, Tenant
from tenants.problems import Fault, Invalid
from tenants.provisioning.spec import EndpointSpec, TenantSpec
from tenants.sealing import is_sealed, seal
from tenants.vocabulary import ModelRole

TENANT_COLUMNS = TenantSpec.model_fields.keys() - {"models", "grants"}
ENDPOINT_COLUMNS = EndpointSpec.model_fields.keys() - {"api_key", "reserved_for"}
# What a test call or an evaluation found holds for as long as these stay the same.
IDENTITY = ("api", "base_url", "model", "api_version")
# Ollama loads its model on the first call, often onto a CPU, and cuts a prompt past its default context.
OLLAMA_DEFAULTS = {"timeout": 300, "quick_timeout": 120, "context_tokens": 4096}


def describe_endpoint(endpoint: Endpoint) -> dict[str, object]:
    return model_to_dict(endpoint, ENDPOINT_COLUMNS) | {
        "reserved_for": endpoint.reserved_for.slug if endpoint.reserved_for else "",
        "key": "stored" if endpoint.sealed_key else "",
    }


def describe_tenant(tenant: Tenant) -> dict[str, object]:
    grants = Grant.objects.filter(tenant=tenant).values_list("endpoint__name", flat=True)
    return model_to_dict(tenant, TENANT_COLUMNS) | {"models": models_of(tenant), "grants": sorted(grants)}


def models_of(tenant: Tenant) -> dict[str, str]:
    own = Assignment.objects.filter(tenant=tenant, agent="").order_by("role")
    return dict(own.values_list("role", "endpoint__name"))


def usual_endpoint(api: str, columns: Mapping[str, object] | None = None) -> Endpoint:
    """With the defaults of its API for the columns that are not given."""
    return Endpoint(**{**(OLLAMA_DEFAULTS if api == "ollama" else {}), **(columns or {})})


def save_endpoint(spec: EndpointSpec, *, actor: str) -> Endpoint:
    stored = Endpoint.objects.filter(name=spec.name).first()
    columns = spec.model_dump(include=set(ENDPOINT_COLUMNS), exclude_none=True)
    endpoint = usual_endpoint(spec.api, columns)
    key = None if spec.api_key is None else spec.api_key.get_secret_value()
    if key:
        endpoint.sealed_key = seal(key)
    if stored:
        _carry_over(stored, endpoint, key=key is None)
    if "reserved_for" in spec.model_fields_set:
        endpoint.reserved_for = _tenant_named(spec.reserved_for) if spec.reserved_for else None
    endpoint.save()
    before, after = describe_endpoint(stored) if stored else None, describe_endpoint(endpoint)
    if stored and stored.sealed_key and key and not is_sealed(key, stored.sealed_key):
        after["key"] = "replaced"
    action = "Changed endpoint" if stored else "Added endpoint"
    audit(actor=actor, action=action, subject=endpoint.name, before=before, after=after)
    return endpoint


def _carry_over(stored: Endpoint, endpoint: Endpoint, *, key: bool) -> None:
    endpoint.pk, endpoint.reserved_for = stored.pk, stored.reserved_for
    # A stored key is kept for its own address only: it must not follow the name to another server.
    if key and stored.base_url == endpoint.base_url:
        endpoint.sealed_key = stored.sealed_key
    if model_to_dict(stored, IDENTITY) == model_to_dict(endpoint, IDENTITY):
        endpoint.profile = stored.profile
    else:
        Evaluation.objects.filter(endpoint=stored).delete()


def _tenant_named(slug: str) -> Tenant:
    if (tenant := Tenant.objects.filter(slug=slug).first()) is None:
        raise Invalid([Fault("unknown_tenant", "reserved_for", f'There is no tenant "{slug}".')])
    return tenant


def ensure_tenant(slug: str, *, actor: str) -> tuple[Tenant, bool]:
    """Apart from `save_tenant`, since a tenant and an endpoint that is reserved for it name each other."""
    tenant, created = Tenant.objects.get_or_create(slug=slug)
    if created:
        audit(actor=actor, action="Added tenant", subject=slug, after=describe_tenant(tenant))
    return tenant, created


def save_tenant(spec: TenantSpec, *, actor: str) -> Tenant:
    tenant, _ = ensure_tenant(spec.slug, actor=actor)
    before = describe_tenant(tenant)
    columns = spec.model_dump(include=set(TENANT_COLUMNS), exclude_unset=True)
    tenant, _ = Tenant.objects.update_or_create(id=tenant.id, defaults=columns)
    endpoints = Endpoint.objects.in_bulk({*spec.models.values(), *spec.grants}, field_name="name")
    if missing := {*spec.models.values(), *spec.grants} - endpoints.keys():
        raise Invalid([Fault("unknown_endpoint", "", f'No endpoint is named "{name}".') for name in missing])
    if "models" in spec.model_fields_set:
        _assign(tenant, {role: endpoints[name] for role, name in spec.models.items()})
    if "grants" in spec.model_fields_set:
        Grant.objects.filter(tenant=tenant).delete()
        Grant.objects.bulk_create(Grant(tenant=tenant, endpoint=endpoints[name]) for name in set(spec.grants))
    audit(
        actor=actor,
        action="Changed tenant",
        subject=tenant.slug,
        before=before,
        after=describe_tenant(tenant),
    )
    return tenant


def _assign(tenant: Tenant, models: Mapping[ModelRole, Endpoint]) -> None:
    Assignment.objects.filter(tenant=tenant, agent="").delete()
    Assignment.objects.bulk_create(
        Assignment(tenant=tenant, role=role, endpoint=endpoint) for role, endpoint in models.items()
    )
