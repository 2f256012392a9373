"""Gives each example tenant that has a notebook agent a project to start from."""

from execution.projects.seeding import ensure_project
from planloom.demo.rentals import rentals_csv
from planning.bundles.spec import Bundle, TenantEntry
from tenants.models import Tenant
from tenants.scope import as_tenant


def has_notebooks(tenant: TenantEntry) -> bool:
    return any(agent.kind == "notebook" for agent in tenant.agents)


def seed_projects(bundle: Bundle) -> None:
    for tenant in filter(has_notebooks, bundle.tenants):
        with as_tenant(Tenant.objects.get(slug=tenant.slug).id):
            ensure_project("Bike rentals", {"rentals.csv": rentals_csv()})
