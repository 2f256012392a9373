"""Gives SQLite batches of commits and of lookups, on a thread and connection of its own."""

import asyncio
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any
from uuid import UUID

import orjson
from django.db import OperationalError, connection, transaction
from django.db.backends.utils import CursorWrapper

from execution.log.commits import Append, Commit, Found, Lookup, Result
from tenants.configuration import read_stamp
from tenants.problems import Unavailable

VERSION = "SELECT tenant_id, version FROM execution_stream WHERE id = %s"
HEAD = "SELECT version, state FROM execution_stream WHERE id = %s AND tenant_id = %s AND kind = %s"
EVENTS = 'SELECT type, data, "commit" FROM execution_event WHERE stream_id = %s'
LATEST = """
    AND type IN (SELECT value FROM json_each(%s)) AND json_extract(data, '$.turn') <= %s
    ORDER BY version DESC LIMIT %s
"""
LIMITS = "SELECT suspended, max_concurrent FROM tenants_tenant WHERE id = %s"
SLOTS_TAKEN = "SELECT count(*) FROM execution_stream WHERE pool = %s AND holder > ''"
PUT_STREAM = """
    INSERT INTO execution_stream
        (id, tenant_id, kind, conversation, project, user, created_at,
        version, view, state, holder, due_at, alarm_at, pool, trace)
    VALUES (%s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s)
    ON CONFLICT (id) DO UPDATE SET
        version = excluded.version, view = coalesce(excluded.view, view), state = excluded.state,
        holder = excluded.holder, alarm_at = excluded.alarm_at, pool = excluded.pool,
        trace = CASE WHEN excluded.due_at IS NOT NULL THEN excluded.trace ELSE trace END,
        due_at = CASE WHEN excluded.due_at IS NOT NULL THEN coalesce(due_at, excluded.due_at) END
"""
ADD_EVENT = """
    INSERT INTO execution_event (stream_id, version, tenant_id, type, at, actor, data, "commit", keyed)
    VALUES (%s, %s, %s, %s, %s, %s, %s, %s, %s)
"""
ADD_TO_BACKLOG = "INSERT INTO execution_backlog (tenant_id, stream) VALUES (%s, %s)"


class SqliteStore:
    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="committer")

    async def write(self, batch: Sequence[Commit]) -> tuple[int, list[Result]]:
        try:
            return await asyncio.wrap_future(self._thread.submit(_write_batch, batch))
        except OperationalError as error:
            raise Unavailable("The database cannot be written to. Try again shortly.") from error

    async def read(self, batch: Sequence[Lookup]) -> tuple[int, list[Found | None]]:
        try:
            return await asyncio.wrap_future(self._thread.submit(_read_batch, batch))
        except OperationalError as error:
            raise Unavailable("The database cannot be read. Try again shortly.") from error

    async def close(self) -> None:
        await asyncio.wrap_future(self._thread.submit(lambda: connection.close()))
        self._thread.shutdown()


def _read_batch(batch: Sequence[Lookup]) -> tuple[int, list[Found | None]]:
    with connection.cursor() as cursor:
        return read_stamp(), [_read(cursor, lookup) for lookup in batch]


def _read(cursor: CursorWrapper, lookup: Lookup) -> Found | None:
    stream = UUID(lookup.stream).hex
    if (row := cursor.execute(HEAD, [stream, lookup.tenant, lookup.kind]).fetchone()) is None:
        return None
    version, state = row
    if lookup.stored:
        return Found(version, orjson.loads(state) if state and version > lookup.after else None, ())
    if lookup.keyed:
        cursor.execute(
            f'{EVENTS} AND keyed AND "commit" = %s ORDER BY +version', [stream, UUID(lookup.keyed).hex]
        )
    elif latest := lookup.latest:
        cursor.execute(
            f"{EVENTS} {LATEST}", [stream, orjson.dumps(latest.types).decode(), latest.turn, latest.count]
        )
    else:
        cursor.execute(f"{EVENTS} AND version > %s ORDER BY version", [stream, lookup.after])
    return Found(
        version, None, [(type, orjson.loads(data), commit) for type, data, commit in cursor.fetchall()]
    )


def _write_batch(batch: Sequence[Commit]) -> tuple[int, list[Result]]:
    with transaction.atomic(), connection.cursor() as cursor:
        return read_stamp(), [_write(cursor, commit) for commit in batch]


def _write(cursor: CursorWrapper, commit: Commit) -> Result:
    tenant, commit_id = commit.tenant, UUID(commit.id).hex
    for append in commit.appends:
        cursor.execute(VERSION, [UUID(append.stream).hex])
        if cursor.fetchone() != ((tenant, append.expected) if append.expected else None):
            return "conflict"
        if append.needs and not _has_room(cursor, tenant, append):
            return "no_room"
    at = connection.ops.adapt_datetimefield_value(commit.at)
    for append in commit.appends:
        stream = UUID(append.stream).hex
        project = append.project and UUID(append.project).hex
        identity: list[Any] = [
            stream,
            tenant,
            append.kind,
            UUID(append.conversation).hex,
            project,
            append.user,
            at,
        ]
        derived = [_json(append.view), _json(append.state), append.holder, at if append.due else None]
        alarm = connection.ops.adapt_datetimefield_value(append.alarm)
        cursor.execute(PUT_STREAM, [*identity, append.version, *derived, alarm, append.pool, commit.trace])
        if append.kind == "conversation" or (
            append.kind == "plan" and not (append.holder and append.expected)
        ):
            cursor.execute(ADD_TO_BACKLOG, [tenant, stream])
        cursor.executemany(
            ADD_EVENT,
            [
                (
                    stream,
                    each.version,
                    tenant,
                    each.type,
                    at,
                    each.actor,
                    _json(each.data),
                    commit_id,
                    commit.keyed,
                )
                for each in append.events
            ],
        )
    return "written"


def _has_room(cursor: CursorWrapper, tenant: int, append: Append) -> bool:
    suspended, slots = cursor.execute(LIMITS, [tenant]).fetchone()
    if suspended or append.needs != "slot":
        return not suspended
    return bool(cursor.execute(SLOTS_TAKEN, [append.pool]).fetchone()[0] < slots)


def _json(value: orjson.Fragment | None) -> str | None:
    return None if value is None else orjson.dumps(value).decode()
