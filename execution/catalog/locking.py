"""The transaction in which a tenant's catalog is changed."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection, transaction

from tenants.scope import current_tenant

LOCK_CLASS = 0x636174


@contextmanager
def catalog_locked() -> Iterator[None]:
    """One at a time per tenant, so that nothing can be catalogued again while it is being erased."""
    # On SQLite every transaction already excludes all others.
    with transaction.atomic():
        if connection.vendor == "postgresql":
            with connection.cursor() as cursor:
                cursor.execute("SELECT pg_advisory_xact_lock(%s, %s)", [LOCK_CLASS, current_tenant()])
        yield
