"""Connects row-level security to every database connection, and the memory of callers to their rows."""

from django.apps import AppConfig
from django.db.backends.signals import connection_created
from django.db.models.signals import post_delete, post_save


class TenantsConfig(AppConfig):
    name = "tenants"

    def ready(self) -> None:
        from tenants.access.standing import forget_on_commit
        from tenants.row_security import name_tenant_on

        connection_created.connect(name_tenant_on)
        for model in ("Tenant", "ApiKey", "Membership", "Person"):
            for signal in (post_save, post_delete):
                signal.connect(forget_on_commit, sender=self.get_model(model))
