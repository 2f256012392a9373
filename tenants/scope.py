"""The current tenant. With none set, tenant-owned data can be neither read nor written."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import Final, Literal

EVERY_TENANT: Final = "*"
Scope = int | Literal["*"]

active_scope: ContextVar[Scope | None] = ContextVar("tenant", default=None)


class ScopeError(RuntimeError):
    """Code touched tenant-owned data outside that tenant's scope. Always a bug."""


@contextmanager
def _entered(scope: Scope) -> Iterator[None]:
    token = active_scope.set(scope)
    try:
        yield
    finally:
        active_scope.reset(token)


def as_tenant(tenant_id: int) -> AbstractContextManager[None]:
    if type(tenant_id) is not int:
        raise ScopeError(f"{tenant_id!r} is not a tenant id.")
    return _entered(tenant_id)


def across_tenants() -> AbstractContextManager[None]:
    """Lift the scope. Search for this name to find every cross-tenant path."""
    return _entered(EVERY_TENANT)


def current_scope() -> Scope:
    scope = active_scope.get()
    if scope is None:
        raise ScopeError("No tenant is set. Enter as_tenant() at the edge that starts this work.")
    return scope


def current_tenant() -> int:
    scope = current_scope()
    if not isinstance(scope, int):
        raise ScopeError("This needs one tenant, but runs across tenants.")
    return scope
