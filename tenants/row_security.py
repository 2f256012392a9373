"""PostgreSQL row-level security, the second wall behind the ORM's scoping."""

import re
from collections.abc import Callable
from typing import Any

from django.apps import apps
from django.db import connection as database
from django.db import migrations, transaction
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

from tenants.owned import TenantOwned
from tenants.scope import active_scope

# These read no rows, and some must run alone or in a failed transaction. Every other statement names
# its tenant, or inside a transaction it would inherit that of the statement before.
NEEDS_NO_TENANT = re.compile(
    r"\s*(BEGIN|COMMIT|ROLLBACK|SAVEPOINT|RELEASE|SET|CREATE|ALTER|DROP|REINDEX|VACUUM)\b", re.IGNORECASE
)
# The planner takes a bare IN to pass one row in a hundred, and then sorts whole tables that it should read
# by index. It takes IS NOT NULL to pass nearly all, which is right: the ORM has filtered already.
POLICY = "CASE WHEN current_setting('planloom.tenant', true) IN ('*', tenant_id::text) THEN 1 END IS NOT NULL"


def protect(*tables: str) -> migrations.RunPython:
    """The migration step that every tenant-owned table needs."""

    def add_policies(apps: object, editor: BaseDatabaseSchemaEditor) -> None:
        if editor.connection.vendor != "postgresql":
            return
        for table in tables:
            editor.execute(f"ALTER TABLE {table} ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY")
            editor.execute(f"CREATE POLICY tenant ON {table} USING ({POLICY})")

    return migrations.RunPython(add_policies)


def why_unprotected() -> str | None:
    """Asks PostgreSQL itself whether its policies bind this connection."""
    if database.vendor != "postgresql":
        return None
    tables = [model._meta.db_table for model in apps.get_models() if issubclass(model, TenantOwned)]
    with database.cursor() as cursor:
        cursor.execute("SELECT rolname, rolsuper OR rolbypassrls FROM pg_roles WHERE rolname = current_user")
        role, bypasses = cursor.fetchone()
        if bypasses:
            return (
                f'The database role "{role}" bypasses row-level security, which keeps tenants apart. '
                "Put a role that is NOSUPERUSER and NOBYPASSRLS in DATABASE_URL."
            )
        cursor.execute(
            "SELECT DISTINCT name FROM unnest(%s::text[]) AS name "
            "WHERE NOT row_security_active(to_regclass(name)::oid) ORDER BY 1",
            [tables],
        )
        if exposed := [name for (name,) in cursor.fetchall()]:
            return (
                f"Row-level security is off for {', '.join(exposed)}. For each, run "
                "ALTER TABLE … ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY."
            )
    return None


def name_tenant_on(connection: BaseDatabaseWrapper, **kwargs: object) -> None:
    if connection.vendor == "postgresql" and _with_tenant not in connection.execute_wrappers:
        connection.execute_wrappers.insert(0, _with_tenant)


def _with_tenant(execute: Callable[..., Any], sql: str, params: Any, many: bool, context: Any) -> Any:
    if NEEDS_NO_TENANT.match(sql):
        return execute(sql, params, many, context)
    name_tenant = f"SET LOCAL planloom.tenant = '{active_scope.get() or ''}'"
    if many:
        # executemany() takes a single statement.
        with transaction.atomic(using=context["connection"].alias):
            context["cursor"].execute(name_tenant)
            return execute(sql, params, many, context)
    # Sent together, the two statements share a round trip and a transaction. The setting ends with
    # that transaction, so a pooled connection cannot carry one tenant into another's request.
    result = execute(f"{name_tenant}; {sql}", params, many, context)
    context["cursor"].nextset()
    return result
