"""The base of every tenant-owned table: reads are filtered and writes are checked."""

from collections.abc import Iterable
from typing import Any, ClassVar, Self, TypeVar

from django.db import models

from tenants.scope import EVERY_TENANT, ScopeError, current_scope, current_tenant

Row = TypeVar("Row", bound="TenantOwned")

TENANT_FIELD = frozenset({"tenant", "tenant_id"})


def _checked(objs: Iterable[Row]) -> list[Row]:
    rows = list(objs)
    for row in rows:
        row.check_owner()
    return rows


class OwnedQuerySet(models.QuerySet[Row]):
    def bulk_create(self, objs: Iterable[Row], *args: Any, **kwargs: Any) -> list[Row]:
        if kwargs.get("update_conflicts") and not TENANT_FIELD.intersection(kwargs.get("unique_fields", ())):
            raise ScopeError("An upsert could overwrite another tenant's row. Put tenant in unique_fields.")
        return super().bulk_create(_checked(objs), *args, **kwargs)

    def bulk_update(self, objs: Iterable[Row], *args: Any, **kwargs: Any) -> int:
        return super().bulk_update(_checked(objs), *args, **kwargs)

    def update(self, **kwargs: Any) -> int:
        if kwargs.keys() & TENANT_FIELD:
            raise ScopeError("A row cannot move to another tenant.")
        return super().update(**kwargs)


class OwnedManager(models.Manager[Row]):
    def get_queryset(self) -> OwnedQuerySet[Row]:
        rows: OwnedQuerySet[Row] = OwnedQuerySet(self.model, using=self._db)
        scope = current_scope()
        return rows if scope == EVERY_TENANT else rows.filter(tenant_id=scope)


class TenantOwned(models.Model):
    tenant = models.ForeignKey("tenants.Tenant", models.CASCADE, related_name="+")

    objects: ClassVar[OwnedManager[Self]] = OwnedManager()

    class Meta:
        abstract = True
        # Also scopes what Django fetches by itself: relations, refreshes and the update inside save().
        base_manager_name = "objects"

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.check_owner()
        super().save(*args, **kwargs)

    def delete(self, *args: Any, **kwargs: Any) -> tuple[int, dict[str, int]]:
        self.check_owner()
        # Django deletes by id alone, and only a row that was loaded or saved has shown whose id it is.
        if self._state.adding:
            raise ScopeError(f"Fetch this {type(self).__name__} before deleting it.")
        return super().delete(*args, **kwargs)

    def check_owner(self) -> None:
        if self.tenant_id is None:
            self.tenant_id = current_tenant()
        if current_scope() not in (self.tenant_id, EVERY_TENANT):
            raise ScopeError(f"This {type(self).__name__} belongs to another tenant.")
