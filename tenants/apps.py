"""Connects row-level security to every database connection."""

from django.apps import AppConfig
from django.db.backends.signals import connection_created

from tenants.row_security import name_tenant_on


class TenantsConfig(AppConfig):
    name = "tenants"

    def ready(self) -> None:
        connection_created.connect(name_tenant_on)
