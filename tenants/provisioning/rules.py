"""Which endpoints a tenant may use. Every edit is held to these rules, and so is every model call."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection, transaction
from django.db.models import Q, QuerySet

from tenants.models import Assignment, Endpoint, Grant, Tenant
from tenants.problems import Fault, Invalid

LOCK = int.from_bytes(b"assigned")


def objection(tenant: Tenant, endpoint: Endpoint) -> Fault | None:
    """Why this tenant's calls must not go to this endpoint."""
    if not tenant.allows_region(endpoint.region):
        detail = (
            f'The endpoint "{endpoint}" is in {endpoint.region or "no stated region"}, '
            f"outside the tenant's regions ({', '.join(tenant.regions)})."
        )
        return Fault("out_of_region", "", detail)
    return _reserved(tenant, endpoint)


def not_granted(endpoint: Endpoint) -> Fault:
    return Fault("not_granted", "", f'The endpoint "{endpoint}" is not among the tenant\'s grants.')


def granted_endpoints(tenant: Tenant) -> QuerySet[Endpoint]:
    """What the tenant's agents may pick from: its grants, and whatever serves one of its roles."""
    granted = Grant.objects.filter(tenant=tenant).values("endpoint")
    assigned = Assignment.objects.filter(tenant=tenant, agent="").values("endpoint")
    return Endpoint.objects.filter(Q(id__in=granted) | Q(id__in=assigned)).order_by("name")


@contextmanager
def keeping_rules() -> Iterator[None]:
    """A transaction for edits to tenants, endpoints, grants or assignments.

    It raises `Invalid`, and changes nothing, if they break a rule for any tenant in scope.
    """
    with transaction.atomic():
        # Two edits that are each fine can be wrong together, and need share no row. SQLite has one writer.
        if connection.vendor == "postgresql":
            with connection.cursor() as cursor:
                cursor.execute("SELECT pg_advisory_xact_lock(%s)", [LOCK])
        # A fault from outside, as after a restore, must not block the edits that would mend it.
        known = set(standing_faults())
        yield
        if faults := [fault for fault in standing_faults() if fault not in known]:
            raise Invalid(faults)


def standing_faults() -> Iterator[Fault]:
    grants = list(Grant.objects.select_related("tenant", "endpoint").order_by("id"))
    assignments = list(Assignment.objects.select_related("tenant", "endpoint").order_by("id"))
    offered = {(each.tenant_id, each.endpoint_id) for each in grants}
    offered |= {(each.tenant_id, each.endpoint_id) for each in assignments if not each.agent}
    for each in assignments:
        fault = objection(each.tenant, each.endpoint)
        if not fault and (each.tenant_id, each.endpoint_id) not in offered:
            fault = not_granted(each.endpoint)
        if fault:
            place = f"tenant {each.tenant}{each.agent and f', agent {each.agent}'}, models.{each.role}"
            yield Fault(fault.code, place, fault.detail)
    for grant in grants:
        if fault := _reserved(grant.tenant, grant.endpoint):
            yield Fault(fault.code, f"tenant {grant.tenant}, grants", fault.detail)


def _reserved(tenant: Tenant, endpoint: Endpoint) -> Fault | None:
    if endpoint.reserved_for_id in (None, tenant.id):
        return None
    return Fault("reserved", "", f'The endpoint "{endpoint}" is reserved for another tenant.')
