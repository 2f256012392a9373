"""Remembers what was read of tenants' configuration, until that changes.

Triggers give the configuration a new stamp in every transaction that changes it. Reading that number
costs far less than the rows, and many readers can share one look.
"""

from collections.abc import Awaitable, Callable, Hashable
from typing import Any, TypeVar, TypeVarTuple

from django.db import connection
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

from tenants.scope import current_tenant
from tenants.threads import in_thread

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

MAX_REMEMBERED = 2000
STAMP = "SELECT stamp FROM planloom_configuration"


def read_stamp() -> int:
    with connection.cursor() as cursor:
        cursor.execute(STAMP)
        return int(cursor.fetchone()[0])


class Configuration:
    """One per event loop. It is as fresh as its `stamp`."""

    def __init__(self, stamp: Callable[[], Awaitable[int]] | None = None) -> None:
        self._stamp = stamp or in_thread(read_stamp)
        self._seen: int | None = None
        self._known: dict[Hashable, Any] = {}

    async def get(self, read: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        """What `read` returns now. It may read only stamped tables, and nobody may change its result."""
        if (stamp := await self._stamp()) != self._seen or len(self._known) > MAX_REMEMBERED:
            self._seen, self._known = stamp, {}
        # Held here, so that a slow read cannot file its answer under a later stamp.
        known, key = self._known, (current_tenant(), read, arguments)
        if key not in known:
            known[key] = await in_thread(read)(*arguments)
        answer: T = known[key]
        return answer


def create_stamp(editor: BaseDatabaseSchemaEditor) -> None:
    editor.execute("CREATE TABLE planloom_configuration (stamp bigint NOT NULL)")
    editor.execute("INSERT INTO planloom_configuration VALUES (0)")
    if editor.connection.vendor == "postgresql":
        # Not a count, which could come round again after a restore.
        editor.execute(
            "CREATE FUNCTION planloom_restamp() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN "
            "UPDATE planloom_configuration SET stamp = random() * 2 ^ 52; RETURN NULL; END $$"
        )


def stamp_changes(editor: BaseDatabaseSchemaEditor, *tables: str) -> None:
    """For a migration. One that makes SQLite rebuild a table drops its triggers, and must call this again."""
    for table in tables:
        if editor.connection.vendor == "postgresql":
            # Deferred, so that only foreign keys' checks can wait while the stamp is locked. So lock a row
            # that others may refer to with `no_key`.
            editor.execute(
                f"CREATE CONSTRAINT TRIGGER restamp AFTER INSERT OR UPDATE OR DELETE ON {table} "
                "INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION planloom_restamp()"
            )
            continue
        for change in ("INSERT", "UPDATE", "DELETE"):
            editor.execute(
                f"CREATE TRIGGER {table}_restamp_{change.lower()} AFTER {change} ON {table} "
                "BEGIN UPDATE planloom_configuration SET stamp = random(); END"
            )
