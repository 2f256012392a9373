"""Works off the backlog: brings the entries of changed streams up to date."""

import logging
import operator
from collections import defaultdict
from collections.abc import Collection, Mapping
from datetime import datetime
from functools import reduce
from typing import Any, Literal
from uuid import UUID

from django.db import connection
from django.db.models import OuterRef, Q, Subquery

from execution.catalog.bookmarks import mark_for_webhooks
from execution.catalog.locking import catalog_locked
from execution.catalog.words import keys_of, words_in
from execution.log.journal import DATABASE_AWAY
from execution.models import Backlog, Entry, Mention, Offer, StoredEvent, Stream
from tenants.scope import across_tenants, as_tenant, current_tenant

logger = logging.getLogger(__name__)

Standing = Literal["running", "review", "stalled", "complete", "incomplete", "cancelled", "failed"]

# Each tenant's share of a batch costs a dozen queries, however small it is.
BATCH = 4000
# On SQLite a transaction keeps commits waiting, so it is small.
NOTES_PER_TRANSACTION = 200
ROWS_PER_INSERT = 5000
# A word costs 100 bytes of index, so a long reply's words would take several times the room of its plan.
REPLY_INDEXED = 300
TELLING = (
    "conversation_started",
    "message_received",
    "replied",
    "card_opened",
    "card_answered",
    "plan_announced",
    "plan_opened",
    "plan_validated",
    "step_entered",
    "item_ticked",
)
COLUMNS = [
    field.name for field in Entry._meta.concrete_fields if field.name not in ("id", "tenant", "stream")
]


def catalog_batch(after: int = 0) -> int | None:
    """Take in the next notes, of all tenants. Returns where to go on from, or None if there are no more."""
    with across_tenants():
        rows = Backlog.objects.filter(id__gt=after).order_by("id")
        notes = list(rows.values_list("id", "tenant", "stream")[:BATCH])
    by_tenant: dict[int, list[dict[int, UUID]]] = defaultdict(lambda: [{}])
    for id, tenant, stream in notes:
        if len((shares := by_tenant[tenant])[-1]) == NOTES_PER_TRANSACTION:
            shares.append({})
        shares[-1][id] = stream
    for tenant, streams in ((tenant, share) for tenant, shares in by_tenant.items() for share in shares):
        try:
            with as_tenant(tenant), catalog_locked():
                # Another process may have been here first.
                if Backlog.objects.filter(id__in=streams).delete()[0]:
                    _Update(set(streams.values())).save()
                    mark_for_webhooks(set(streams.values()))
        except DATABASE_AWAY:
            raise
        except Exception:
            logger.exception("Could not catalog streams of tenant %s. The others go on.", tenant)
    return notes[-1][0] if len(notes) == BATCH else None


def standing_of(plan: Mapping[str, Any]) -> Standing:
    match plan["stage"]:
        case "complete":
            return "incomplete" if plan["notice"] else "complete"
        case "cancelled":
            return "cancelled"
        case "failed":
            return "failed"
        case "review" | "built":
            return "review"
        case _:
            return "stalled" if plan["stalled"] else "running"


def _opening(reply: str) -> str:
    return reply if len(reply) <= REPLY_INDEXED else reply[:REPLY_INDEXED].rsplit(" ", 1)[0]


class _Update:
    def __init__(self, streams: Collection[UUID]) -> None:
        last = StoredEvent.objects.filter(stream=OuterRef("id"), version=OuterRef("version"))
        rows = Stream.objects.filter(id__in=streams, view__isnull=False).defer("state")
        self._rows = {row.id: row for row in rows.annotate(at=Subquery(last.values("at")))}
        wanted = {*self._rows, *(row.conversation for row in self._rows.values())}
        self._entries = {entry.stream: entry for entry in Entry.objects.filter(stream__in=wanted)}
        self._texts: dict[UUID, list[str]] = defaultdict(list)
        self._offers: list[Offer] = []
        self._accepted: list[tuple[UUID, str, str]] = []
        self._answered: dict[UUID, str] = {}

    def save(self) -> None:
        if not self._rows:
            return
        # Entries are listed by their ids, so new ones are made oldest first.
        for row in sorted(self._rows.values(), key=lambda row: row.created_at):
            if row.id not in self._entries:
                self._entries[row.id] = Entry(
                    stream=row.id,
                    kind=row.kind,
                    conversation=row.conversation,
                    started_at=row.created_at,
                    active_at=row.created_at,
                )
                self._texts[row.id].append(row.id.hex[:8])
        self._read_events()
        for row in self._rows.values():
            self._sum_up(self._entries[row.id], row, row.at)
        for entry in self._entries.values():
            entry.pk = None
        Entry.objects.bulk_create(
            self._entries.values(),
            update_conflicts=True,
            unique_fields=["stream", "tenant"],
            update_fields=COLUMNS,
        )
        self._save_mentions()
        self._save_offers()

    def _read_events(self) -> None:
        since: dict[int, list[UUID]] = defaultdict(list)
        for id in self._rows:
            since[self._entries[id].version].append(id)
        unseen = (Q(stream__in=ids, version__gt=version) for version, ids in since.items())
        events = StoredEvent.objects.filter(reduce(operator.or_, unseen), type__in=TELLING)
        users = {id: row.user for id, row in self._rows.items()}
        if others := {row.conversation for row in self._rows.values()} - users.keys():
            users.update(Stream.objects.filter(id__in=others).values_list("id", "user"))
        rows = events.order_by("version").values_list("stream", "version", "type", "at", "data")
        for stream, version, type, at, data in rows:
            if version > self._rows[stream].version:
                # Committed since its row was read. It has a note of its own.
                continue
            entry = self._entries[stream]
            entry.user = users[entry.conversation]
            take_in = self._of_plan if entry.kind == "plan" else self._of_conversation
            take_in(entry, type, at, data)

    def _of_conversation(self, entry: Entry, type: str, at: datetime, data: dict[str, Any]) -> None:
        id = entry.stream
        match type:
            case "conversation_started":
                entry.agent = data["agent"]
                self._texts[id] += [entry.agent, entry.user, *map(str, data["facts"].values())]
            case "message_received" | "replied":
                self._texts[id].append(data["text"] if type == "message_received" else _opening(data["text"]))
                entry.turns = max(entry.turns, data["turn"])
                if type == "message_received" and not entry.title:
                    entry.title = " ".join(data["text"].split())[:200]
            case "card_opened" if data["slot"] == "offer":
                card = data["card"]["id"]
                self._offers.append(Offer(conversation=id, card=card, agent=entry.agent, day=at.date()))
            case "card_answered" if not data["declined"]:
                self._answered[id] = data["card"]
            case "plan_announced" if data["guided"] and id in self._answered:
                # An offer's answer and its plan are one commit. A form's answer matches no offer.
                self._accepted.append((id, self._answered.pop(id), data["plan"]))
            case _:
                pass

    def _of_plan(self, entry: Entry, type: str, at: datetime, data: dict[str, Any]) -> None:
        own, shared = self._texts[entry.stream], []
        match type:
            case "plan_opened":
                entry.agent, entry.storyline = data["agent"]["slug"], (data["storyline"] or "").split("@")[0]
                own += [entry.agent, entry.user, entry.storyline, data["request"]]
            case "plan_validated":
                own += [step["title"] for step in data["graph"]["steps"]]
                shared = [data["graph"]["title"]]
            case "item_ticked":
                shared = [data["tick"]["shown"], data["tick"]["evidence"]]
            case "step_entered":
                for position, step in enumerate((self._rows[entry.stream].view or {})["steps"], 1):
                    if step["id"] == data["step"]:
                        entry.step, entry.position = step["title"], position
            case _:
                pass
        own += shared
        self._texts[entry.conversation] += shared

    def _sum_up(self, entry: Entry, row: Stream, at: datetime) -> None:
        view = row.view or {}
        entry.version = row.version
        for each in filter(None, (entry, self._entries.get(row.conversation))):
            each.active_at = max(each.active_at, at)
        if row.kind == "plan":
            entry.title, entry.plan_kind, entry.standing = view["title"], view["kind"], standing_of(view)
        else:
            waits = any(card.get("audience") == "staff" for card in view["cards"])
            entry.waiting_since = (entry.waiting_since or at) if waits else None

    def _save_mentions(self) -> None:
        # Every word of every message passes here, and a model instance for each would cost ten times as much.
        tenant = current_tenant()
        rows = [
            f"({tenant:d}, {key:d}, {entry.pk:d})"
            for stream, entry in self._entries.items()
            for key in keys_of(entry.kind, words_in("\n".join(self._texts[stream])))
        ]
        with connection.cursor() as cursor:
            for start in range(0, len(rows), ROWS_PER_INSERT):
                values = ", ".join(rows[start : start + ROWS_PER_INSERT])
                cursor.execute(
                    f"INSERT INTO {Mention._meta.db_table} (tenant_id, word, entry_id) "
                    f"VALUES {values} ON CONFLICT DO NOTHING"
                )

    def _save_offers(self) -> None:
        Offer.objects.bulk_create(self._offers)
        for conversation, card, plan in self._accepted:
            Offer.objects.filter(conversation=conversation, card=card).update(plan=plan)
        ended = [
            entry
            for entry in self._entries.values()
            if entry.plan_kind == "guided" and entry.standing in ("complete", "incomplete")
        ]
        if ended:
            Offer.objects.filter(
                conversation__in=[entry.conversation for entry in ended],
                plan__in=[entry.stream for entry in ended],
            ).update(completed=True)
