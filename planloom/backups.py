"""Copies the whole database to a file and back, in either mode."""

import os
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings
from django.core.management import CommandError
from django.db import OperationalError, connection
from django.db.backends.postgresql.client import DatabaseClient

from tenants.scope import EVERY_TENANT


def back_up(file: Path) -> None:
    """Safe on a live system. The file appears only once it is whole."""
    if not _tables():
        raise CommandError("The database is empty. Check PLANLOOM_HOME and DATABASE_URL.")
    if file.exists() and not settings.PRODUCTION and file.samefile(connection.settings_dict["NAME"]):
        raise CommandError(f"{file} is the database itself. Name another file.")
    with TemporaryDirectory(dir=file.parent, prefix=".backup-") as folder:
        unfinished = Path(folder, "backup")
        unfinished.touch(mode=0o600)
        if settings.PRODUCTION:
            # Without this flag pg_dump refuses. With it and no tenant named, it silently dumps empty tables.
            _run("pg_dump", "--enable-row-security", "--format=custom", f"--file={unfinished}")
        else:
            try:
                with connection.cursor() as cursor:
                    cursor.execute("VACUUM INTO %s", [str(unfinished)])
            except OperationalError as error:
                raise CommandError(f"{file} cannot be written: {error}.") from None
        with unfinished.open("rb") as written:
            os.fsync(written.fileno())
        unfinished.replace(file)


def restore(file: Path) -> None:
    """All or nothing."""
    with file.open("rb") as stream:
        if not stream.read(16).startswith(b"PGDMP" if settings.PRODUCTION else b"SQLite format 3"):
            mode = "production" if settings.PRODUCTION else "embedded"
            raise CommandError(f"{file} is not a backup that was made in {mode} mode.")
    if _tables():
        raise CommandError("The database is not empty. Restore into a new database, or a new PLANLOOM_HOME.")
    if settings.PRODUCTION:
        _run("pg_restore", "--no-owner", "--no-privileges", "--single-transaction", str(file.resolve()))
        return
    try:
        with closing(sqlite3.connect(f"{file.resolve().as_uri()}?mode=ro", uri=True)) as source:
            if (verdict := source.execute("PRAGMA quick_check").fetchone()[0]) != "ok":
                raise sqlite3.DatabaseError(verdict)
            source.backup(connection.connection)
    except sqlite3.DatabaseError as error:
        raise CommandError(f"{file} is damaged: {error}.") from None


def _tables() -> list[str]:
    try:
        return connection.introspection.table_names()
    except OperationalError as error:
        raise CommandError(f"The database cannot be reached: {error}") from None


def _run(program: str, *arguments: str) -> None:
    if (path := shutil.which(program)) is None:
        raise CommandError(f"{program} is not on PATH. Install PostgreSQL's client, as new as the server.")
    # What `dbshell` gives psql: the address as flags, the database last, the password in the environment.
    (_, *address, name), env = DatabaseClient.settings_to_cmd_args_env(connection.settings_dict, [])
    env = {**os.environ, **(env or {}), "PGOPTIONS": f"-c planloom.tenant={EVERY_TENANT}"}
    command = [path, *address, "--no-password", f"--dbname={name}", *arguments]
    if (done := subprocess.run(command, env=env, capture_output=True, text=True)).returncode:
        raise CommandError(f"{program} failed:\n{done.stderr.strip()}")
