"""The log's tables, and users' files. Only `execution.log` writes to streams and events."""

from uuid import uuid4

from django.db import models
from django.db.models import Q

from tenants.owned import TenantOwned


class Stream(TenantOwned):
    """A stream's newest version, and what is derived from its events at that version."""

    id = models.UUIDField(primary_key=True)
    kind = models.CharField(max_length=16)
    conversation = models.UUIDField(db_index=True, help_text="A plan's conversation, or else its own id.")
    project = models.UUIDField(null=True, help_text="The project that it is part of, or is.")
    user = models.CharField(max_length=200, blank=True, help_text="Whose conversation this is.")
    created_at = models.DateTimeField()
    version = models.IntegerField()
    view = models.JSONField(null=True)
    state = models.JSONField(null=True)
    holder = models.CharField(max_length=32, blank=True, help_text="The worker that has the lease.")
    due_at = models.DateTimeField(null=True, help_text="Since when there is work and no holder.")
    alarm_at = models.DateTimeField(null=True)

    class Meta(TenantOwned.Meta):
        indexes = [
            models.Index(fields=["alarm_at"], condition=Q(alarm_at__isnull=False), name="streams_with_alarm"),
            models.Index(fields=["due_at"], condition=Q(due_at__isnull=False), name="streams_due"),
            models.Index(fields=["holder"], condition=Q(holder__gt=""), name="streams_held"),
            models.Index(fields=["project"], condition=Q(project__isnull=False), name="streams_of_project"),
            models.Index(fields=["tenant", "created_at"], condition=Q(kind="project"), name="projects"),
            models.Index(
                fields=["tenant", "user", "created_at"], condition=Q(user__gt=""), name="streams_of_user"
            ),
        ]


class StoredEvent(TenantOwned):
    pk = models.CompositePrimaryKey("stream", "version")
    # The commit that writes an event writes its stream's row too, so these keys need no checking.
    tenant = models.ForeignKey(
        "tenants.Tenant", models.DO_NOTHING, related_name="+", db_index=False, db_constraint=False
    )
    stream = models.ForeignKey(Stream, models.CASCADE, related_name="+", db_index=False, db_constraint=False)
    version = models.IntegerField()
    type = models.CharField(max_length=64)
    at = models.DateTimeField()
    actor = models.CharField(max_length=200)
    data = models.JSONField()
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


class Worker(models.Model):
    """A process that drives streams. Its leases last as long as its heartbeat."""

    id = models.CharField(max_length=32, primary_key=True)
    alive_until = models.DateTimeField()

    def __str__(self) -> str:
        return self.id
