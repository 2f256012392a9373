"""Makes sure that a command meets a current schema, and a server a role that row-level security binds."""

from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import OperationalError, connection, connections
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from planloom.home import home
from tenants.row_security import why_unprotected


def require_database(*, serving: bool = False) -> None:
    """Migrates the embedded database. In production, when to migrate is the operator's choice."""
    try:
        if serving and (reason := why_unprotected()):
            raise CommandError(reason)
        if not settings.PRODUCTION:
            with FileLock(home() / "migrate.lock"):
                if is_behind():
                    call_command("migrate", verbosity=0)
        elif is_behind():
            raise CommandError("The database's schema is not current. Run `planloom migrate`.")
    except OperationalError as error:
        raise CommandError(f"The database cannot be reached: {error}") from None
    connection.close()


def is_behind(alias: str = "default") -> bool:
    executor = MigrationExecutor(connections[alias])
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))
