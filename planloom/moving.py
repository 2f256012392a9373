"""Copies an embedded home's database into PostgreSQL, all or nothing."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from django.apps import apps
from django.conf import settings
from django.core.management import CommandError
from django.core.management.color import no_style
from django.db import connection, connections, transaction
from django.db.models import BinaryField, Model

from planloom.home import read_secret
from planloom.migrating import is_behind
from tenants.resealing import reseal_all
from tenants.scope import across_tenants

SOURCE = "embedded"
# `migrate` has made the first two anew, and no worker of the old home is alive.
LEFT_BEHIND = {"contenttypes.ContentType", "auth.Permission", "execution.Worker"}
BATCH = 500


def move_in(home: Path) -> int:
    """Return the number of rows. The home is left as it was."""
    models = [
        model
        for model in apps.get_models(include_auto_created=True)
        if model._meta.managed and not model._meta.proxy and model._meta.label not in LEFT_BEHIND
    ]
    with _opened(home), across_tenants(), transaction.atomic():
        if used := [model._meta.db_table for model in models if model._base_manager.exists()]:
            raise CommandError(f"The database already has rows in {', '.join(used)}. Move into a new one.")
        rows = sum(map(_copy, models))
        with connection.cursor() as cursor:
            for statement in connection.ops.sequence_reset_sql(no_style(), models):
                cursor.execute(statement)
        if unreadable := reseal_all().unreadable:
            raise CommandError(
                f"Nothing was moved, since {len(unreadable):,} stored secrets cannot be decrypted. "
                "Put the embedded server's PLANLOOM_SECRET_KEY in PLANLOOM_OLD_SECRET_KEYS."
            )
    return rows


@contextmanager
def _opened(home: Path) -> Iterator[None]:
    if not (file := home / "planloom.sqlite3").is_file():
        raise CommandError(f"{home} has no planloom.sqlite3. Name the folder that was PLANLOOM_HOME.")
    with (home / "serving.lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise CommandError(
                f"A server is running in {home}. Stop it, or its next writes are lost."
            ) from None
        source = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": file}}
        connections.settings[SOURCE] = connections.configure_settings(source)["default"]
        if is_behind(SOURCE):
            raise CommandError("That home is from an older release. Run `planloom migrate` on it first.")
        if (secret := home / "secret").exists():
            settings.SECRET_KEY_FALLBACKS = [*settings.SECRET_KEY_FALLBACKS, read_secret(secret)]
        with transaction.atomic(SOURCE):
            yield


def _copy(model: type[Model]) -> int:
    fields = model._meta.local_concrete_fields
    size = 1 if any(isinstance(field, BinaryField) for field in fields) else BATCH
    rows, copied = model._base_manager.using(SOURCE).iterator(size), 0
    target: Any = model._base_manager.all()
    while batch := list(islice(rows, size)):
        # As `loaddata` does: bulk_create would give every auto_now column today's date.
        target._insert(batch, fields=fields, raw=True, using="default")
        copied += len(batch)
    return copied
