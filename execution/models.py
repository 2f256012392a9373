"""The log's tables, its catalog, files and webhooks. Only `execution.log` writes to streams and events."""

from typing import Any
from uuid import uuid4

from django.db import models
from django.db.models import Q
from django.db.models.functions import Now
from django.db.models.sql.compiler import SQLCompiler
from django.utils import timezone

from tenants.models import Tenant
from tenants.owned import TenantOwned


def _unchecked_tenant() -> "models.ForeignKey[Tenant, Tenant]":
    return models.ForeignKey(Tenant, models.DO_NOTHING, related_name="+", db_index=False, db_constraint=False)


class _Whole(models.Func):
    template = "%(expressions)s"

    def as_postgresql(self, compiler: SQLCompiler, connection: Any) -> Any:
        return self.as_sql(compiler, connection, template="planloom_whole(%(expressions)s)")


class EventData(models.JSONField):
    """PostgreSQL stores a long reply as references to its plan's outputs, and puts it together when read."""

    def select_format(self, compiler: SQLCompiler, sql: str, params: Any) -> tuple[str, Any]:
        return (f"planloom_whole({sql})" if compiler.connection.vendor == "postgresql" else sql), params

    def get_transform(self, name: str) -> Any:
        """A key's value is plain JSON, so that no user's object within an event passes for a reference."""
        key: Any = super().get_transform(name)
        return lambda data: key(_Whole(data) if name == "text" else data, output_field=models.JSONField())


class Stream(TenantOwned):
    """A stream's newest version, and what is derived from its events at that version."""

    id = models.UUIDField(primary_key=True)
    kind = models.CharField(max_length=16)
    conversation = models.UUIDField(db_index=True, help_text="A plan's conversation, or else its own id.")
    project = models.UUIDField(null=True, help_text="The project that it is part of, or is.")
    user = models.CharField(max_length=200, blank=True, help_text="Whose conversation this is.")
    created_at = models.DateTimeField()
    version = models.IntegerField()
    #: A held plan's may lack its latest progress. See `view_of`.
    view = models.JSONField(null=True)
    state = models.JSONField(null=True)
    holder = models.CharField(max_length=32, blank=True, help_text="The worker that has the lease.")
    due_at = models.DateTimeField(null=True, help_text="Since when there is work and no holder.")
    alarm_at = models.DateTimeField(null=True)
    pool = models.CharField(max_length=32, blank=True, help_text="The slots that it counts towards if held.")
    trace = models.CharField(max_length=55, blank=True, help_text="The span that last made it due.")

    class Meta(TenantOwned.Meta):
        indexes = [
            models.Index(fields=["alarm_at"], condition=Q(alarm_at__isnull=False), name="streams_with_alarm"),
            models.Index(fields=["due_at"], condition=Q(due_at__isnull=False), name="streams_due"),
            models.Index(fields=["pool"], condition=Q(holder__gt=""), name="streams_held"),
            models.Index(fields=["project"], condition=Q(project__isnull=False), name="streams_of_project"),
            models.Index(fields=["tenant", "created_at"], condition=Q(kind="project"), name="projects"),
            models.Index(
                fields=["tenant", "user", "created_at"], condition=Q(user__gt=""), name="streams_of_user"
            ),
        ]


class StoredEvent(TenantOwned):
    pk = models.CompositePrimaryKey("stream", "version")
    # The commit that writes an event writes its stream's row too, so these keys need no checking.
    tenant = _unchecked_tenant()
    stream = models.ForeignKey(Stream, models.CASCADE, related_name="+", db_index=False, db_constraint=False)
    version = models.IntegerField()
    type = models.CharField(max_length=64)
    at = models.DateTimeField()
    actor = models.CharField(max_length=200)
    data = EventData()
    commit = models.UUIDField()
    keyed = models.BooleanField(help_text="The caller chose the commit's id, and may repeat it at any time.")

    class Meta(TenantOwned.Meta):
        db_table = "execution_event"
        indexes = [models.Index(fields=["stream", "commit"], condition=Q(keyed=True), name="events_keyed")]


class Upload(TenantOwned):
    """In the database, so that every process has it and one backup holds it with the tick that names it."""

    id = models.UUIDField(primary_key=True, default=uuid4)
    conversation = models.UUIDField(db_index=True)
    name = models.CharField(max_length=200)
    content = models.BinaryField()


class ProjectFile(TenantOwned):
    project = models.UUIDField()
    path = models.CharField(max_length=200)
    content = models.BinaryField()
    size = models.PositiveIntegerField()
    digest = models.CharField(max_length=64)
    profile = models.TextField(blank=True, help_text="What a planner is told of it, once one has asked.")

    class Meta(TenantOwned.Meta):
        constraints = [models.UniqueConstraint(fields=["project", "path"], name="one_file_per_path")]


class CellRun(TenantOwned):
    """The outputs of a cell's latest run."""

    project = models.UUIDField()
    run = models.CharField(max_length=32)
    cell = models.CharField(max_length=64)
    outputs = models.JSONField()
    extras = models.JSONField(help_text="An imported cell's metadata and attachments, kept for export.")
    final = models.BooleanField()

    class Meta(TenantOwned.Meta):
        constraints = [models.UniqueConstraint(fields=["project", "run"], name="one_row_per_run")]


class Backlog(TenantOwned):
    """A commit's note that the catalog is behind on a stream. A running plan's steps leave none."""

    tenant = _unchecked_tenant()
    stream = models.UUIDField()


class Entry(TenantOwned):
    """A conversation or a shown plan, as lists and charts need it.

    A stream's own row cannot serve: an index on what changes there would slow every commit.
    """

    stream = models.UUIDField()
    kind = models.CharField(max_length=16)
    conversation = models.UUIDField()
    version = models.IntegerField(default=0, help_text="How much of the stream it has taken in.")
    agent = models.CharField(max_length=64)
    user = models.CharField(max_length=200, blank=True)
    title = models.CharField(max_length=200, blank=True, help_text="For a conversation, its first message.")
    started_at = models.DateTimeField()
    active_at = models.DateTimeField()
    turns = models.IntegerField(default=0)
    waiting_since = models.DateTimeField(null=True, help_text="Set while staff have an approval to answer.")
    plan_kind = models.CharField(max_length=16, blank=True)
    standing = models.CharField(max_length=16, blank=True)
    storyline = models.CharField(max_length=64, blank=True)
    step = models.CharField(max_length=200, blank=True, help_text="The guided step that was entered last.")
    position = models.IntegerField(default=0, help_text="That step's number, from 1.")

    class Meta(TenantOwned.Meta):
        constraints = [models.UniqueConstraint(fields=["stream", "tenant"], name="one_entry_per_stream")]
        indexes = [
            models.Index(fields=["tenant", "kind", "id"], name="entries_newest"),
            models.Index(fields=["tenant", "kind", "agent", "id"], name="entries_of_agent"),
            models.Index(fields=["tenant", "user"], condition=Q(user__gt=""), name="entries_of_user"),
            models.Index(fields=["tenant", "kind", "active_at"], name="entries_by_activity"),
            models.Index(fields=["tenant", "plan_kind", "started_at"], name="entries_by_start"),
            models.Index(fields=["tenant"], condition=Q(waiting_since__isnull=False), name="entries_waiting"),
        ]


class Mention(TenantOwned):
    """The search index. Row-level security keeps PostgreSQL off its own, whose operator is not leakproof."""

    pk = models.CompositePrimaryKey("tenant", "word", "entry")
    tenant = _unchecked_tenant()
    word = models.BigIntegerField(help_text="A hash.")
    entry = models.ForeignKey(Entry, models.DO_NOTHING, related_name="+", db_constraint=False)


class Offer(TenantOwned):
    conversation = models.UUIDField()
    card = models.CharField(max_length=32)
    agent = models.CharField(max_length=64)
    day = models.DateField()
    plan = models.UUIDField(null=True, help_text="Set once it is accepted.")
    completed = models.BooleanField(default=False)

    class Meta(TenantOwned.Meta):
        constraints = [models.UniqueConstraint(fields=["conversation", "card"], name="one_offer_per_card")]
        indexes = [models.Index(fields=["tenant", "day"], name="offers_by_day")]


class UsageDay(TenantOwned):
    """The sums of a past day's billing rows."""

    day = models.DateField()
    conversations = models.IntegerField()
    calls = models.IntegerField()
    input_tokens = models.BigIntegerField()
    output_tokens = models.BigIntegerField()

    class Meta(TenantOwned.Meta):
        constraints = [models.UniqueConstraint(fields=["tenant", "day"], name="one_sum_per_day")]


class Webhook(TenantOwned):
    url = models.TextField()
    events = models.JSONField(help_text="The types that it is told of.")
    paused = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)


class Bookmark(TenantOwned):
    """How much of a plan's log has been read for webhooks."""

    stream = models.UUIDField()
    conversation = models.UUIDField(db_index=True)
    version = models.IntegerField(default=0)
    watched = models.BooleanField(default=True, help_text="It may have more, which no backlog will tell of.")

    class Meta(TenantOwned.Meta):
        constraints = [models.UniqueConstraint(fields=["stream", "tenant"], name="one_bookmark_per_plan")]
        indexes = [models.Index(fields=["id"], condition=Q(watched=True), name="bookmarks_watched")]


class Delivery(TenantOwned):
    webhook = models.ForeignKey(Webhook, models.CASCADE, related_name="+", db_index=False)
    message = models.UUIDField(help_text="Its webhook-id.")
    conversation = models.UUIDField(null=True, db_index=True)
    type = models.CharField(max_length=32)
    body = models.JSONField()
    created_at = models.DateTimeField(db_default=Now(), db_index=True)
    state = models.CharField(max_length=16, default="pending")
    due_at = models.DateTimeField(null=True, db_default=Now(), help_text="Or when its claim runs out.")
    failures = models.IntegerField(default=0, help_text="Since it was made or replayed.")
    attempts = models.JSONField(default=list)

    class Meta(TenantOwned.Meta):
        indexes = [
            models.Index(fields=["webhook", "id"], name="deliveries_newest"),
            models.Index(fields=["due_at"], condition=Q(due_at__isnull=False), name="deliveries_due"),
        ]


class Worker(models.Model):
    """A process that drives streams. Its leases last as long as its heartbeat."""

    id = models.CharField(max_length=32, primary_key=True)
    alive_until = models.DateTimeField()

    def __str__(self) -> str:
        return self.id
