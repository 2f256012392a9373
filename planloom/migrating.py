"""Makes sure that a command meets a current schema."""

from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from planloom.home import home


def require_database() -> None:
    """Migrates the embedded database. In production, when to migrate is the operator's choice."""
    try:
        if not settings.PRODUCTION:
            with FileLock(home() / "migrate.lock"):
                if _pending():
                    call_command("migrate", verbosity=0)
        elif _pending():
            raise CommandError("The database's schema is not current. Run `planloom migrate`.")
    except OperationalError as error:
        raise CommandError(f"The database cannot be reached: {error}") from None
    connection.close()


def _pending() -> bool:
    executor = MigrationExecutor(connection)
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))
