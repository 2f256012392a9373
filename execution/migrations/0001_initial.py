"""The log's tables, behind row-level security, and the SQL that guards and writes them."""

import uuid
from pathlib import Path

import django.db.models.deletion
import django.db.models.functions.datetime
import django.utils.timezone
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

import execution.models
from tenants.row_security import protect


def add_sql(apps: object, editor: BaseDatabaseSchemaEditor) -> None:
    script = Path(__file__).with_name(f"0001_{editor.connection.vendor}.sql")
    editor.execute(script.read_text(), params=None)


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("tenants", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Worker",
            fields=[
                ("id", models.CharField(max_length=32, primary_key=True, serialize=False)),
                ("alive_until", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="Backlog",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("stream", models.UUIDField()),
                (
                    "tenant",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="tenants.tenant",
                    ),
                ),
            ],
            options={
                "abstract": False,
                "base_manager_name": "objects",
            },
        ),
        migrations.CreateModel(
            name="Entry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("stream", models.UUIDField()),
                ("kind", models.CharField(max_length=16)),
                ("conversation", models.UUIDField()),
                (
                    "version",
                    models.IntegerField(default=0, help_text="How much of the stream it has taken in."),
                ),
                ("agent", models.CharField(max_length=64)),
                ("user", models.CharField(blank=True, max_length=200)),
                (
                    "title",
                    models.CharField(
                        blank=True, help_text="For a conversation, its first message.", max_length=200
                    ),
                ),
                ("started_at", models.DateTimeField()),
                ("active_at", models.DateTimeField()),
                ("turns", models.IntegerField(default=0)),
                (
                    "waiting_since",
                    models.DateTimeField(help_text="Set while staff have an approval to answer.", null=True),
                ),
                ("plan_kind", models.CharField(blank=True, max_length=16)),
                ("standing", models.CharField(blank=True, max_length=16)),
                ("storyline", models.CharField(blank=True, max_length=64)),
                (
                    "step",
                    models.CharField(
                        blank=True, help_text="The guided step that was entered last.", max_length=200
                    ),
                ),
                ("position", models.IntegerField(default=0, help_text="That step's number, from 1.")),
                (
                    "tenant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="tenants.tenant"
                    ),
                ),
            ],
            options={
                "abstract": False,
                "base_manager_name": "objects",
            },
        ),
        migrations.CreateModel(
            name="Mention",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "tenant",
                        "word",
                        "entry",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("word", models.BigIntegerField(help_text="A hash.")),
                (
                    "entry",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="execution.entry",
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="tenants.tenant",
                    ),
                ),
            ],
            options={
                "abstract": False,
                "base_manager_name": "objects",
            },
        ),
        migrations.CreateModel(
            name="Offer",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("conversation", models.UUIDField()),
                ("card", models.CharField(max_length=32)),
                ("agent", models.CharField(max_length=64)),
                ("day", models.DateField()),
                ("plan", models.UUIDField(help_text="Set once it is accepted.", null=True)),
                ("completed", models.BooleanField(default=False)),
                (
                    "tenant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="tenants.tenant"
                    ),
                ),
            ],
            options={
                "abstract": False,
                "base_manager_name": "objects",
            },
        ),
        migrations.CreateModel(
            name="ProjectFile",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("project", models.UUIDField()),
                ("path", models.CharField(max_length=200)),
                ("content", models.BinaryField()),
                ("size", models.PositiveIntegerField()),
                ("digest", models.CharField(max_length=64)),
                (
                    "profile",
                    models.TextField(
                        blank=True, help_text="What a planner is told of it, once one has asked."
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="tenants.tenant"
                    ),
                ),
            ],
            options={
                "abstract": False,
                "base_manager_name": "objects",
            },
        ),
        migrations.CreateModel(
            name="Stream",
            fields=[
                ("id", models.UUIDField(primary_key=True, serialize=False)),
                ("kind", models.CharField(max_length=16)),
                (
                    "conversation",
                    models.UUIDField(db_index=True, help_text="A plan's conversation, or else its own id."),
                ),
                ("project", models.UUIDField(help_text="The project that it is part of, or is.", null=True)),
                (
                    "user",
                    models.CharField(blank=True, help_text="Whose conversation this is.", max_length=200),
                ),
                ("created_at", models.DateTimeField()),
                ("version", models.IntegerField()),
                ("view", models.JSONField(null=True)),
                ("state", models.JSONField(null=True)),
                (
                    "holder",
                    models.CharField(blank=True, help_text="The worker that has the lease.", max_length=32),
                ),
                (
                    "due_at",
                    models.DateTimeField(help_text="Since when there is work and no holder.", null=True),
                ),
                ("alarm_at", models.DateTimeField(null=True)),
                (
                    "pool",
                    models.CharField(
                        blank=True, help_text="The slots that it counts towards if held.", max_length=32
                    ),
                ),
                (
                    "trace",
                    models.CharField(blank=True, help_text="The span that last made it due.", max_length=55),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="tenants.tenant"
                    ),
                ),
            ],
            options={
                "abstract": False,
                "base_manager_name": "objects",
            },
        ),
        migrations.CreateModel(
            name="StoredEvent",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "stream", "version", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("version", models.IntegerField()),
                ("type", models.CharField(max_length=64)),
                ("at", models.DateTimeField()),
                ("actor", models.CharField(max_length=200)),
                ("data", execution.models.EventData()),
                ("commit", models.UUIDField()),
                (
                    "keyed",
                    models.BooleanField(
                        help_text="The caller chose the commit's id, and may repeat it at any time."
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="tenants.tenant",
                    ),
                ),
                (
                    "stream",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="execution.stream",
                    ),
                ),
            ],
            options={
                "db_table": "execution_event",
                "abstract": False,
                "base_manager_name": "objects",
            },
        ),
        migrations.CreateModel(
            name="Upload",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("conversation", models.UUIDField(db_index=True)),
                ("name", models.CharField(max_length=200)),
                ("content", models.BinaryField()),
                (
                    "tenant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="tenants.tenant"
                    ),
                ),
            ],
            options={
                "abstract": False,
                "base_manager_name": "objects",
            },
        ),
        migrations.CreateModel(
            name="UsageDay",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("day", models.DateField()),
                ("conversations", models.IntegerField()),
                ("calls", models.IntegerField()),
                ("input_tokens", models.BigIntegerField()),
                ("output_tokens", models.BigIntegerField()),
                (
                    "tenant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="tenants.tenant"
                    ),
                ),
            ],
            options={
                "abstract": False,
                "base_manager_name": "objects",
            },
        ),
        migrations.CreateModel(
            name="Webhook",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("url", models.TextField()),
                ("events", models.JSONField(help_text="The types that it is told of.")),
                ("paused", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "tenant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="tenants.tenant"
                    ),
                ),
            ],
            options={
                "abstract": False,
                "base_manager_name": "objects",
            },
        ),
        migrations.CreateModel(
            name="Delivery",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("message", models.UUIDField(help_text="Its webhook-id.")),
                ("conversation", models.UUIDField(db_index=True, null=True)),
                ("type", models.CharField(max_length=32)),
                ("body", models.JSONField()),
                (
                    "created_at",
                    models.DateTimeField(db_default=django.db.models.functions.datetime.Now(), db_index=True),
                ),
                ("state", models.CharField(default="pending", max_length=16)),
                (
                    "due_at",
                    models.DateTimeField(
                        db_default=django.db.models.functions.datetime.Now(),
                        help_text="Or when its claim runs out.",
                        null=True,
                    ),
                ),
                ("failures", models.IntegerField(default=0, help_text="Since it was made or replayed.")),
                ("attempts", models.JSONField(default=list)),
                (
                    "tenant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="tenants.tenant"
                    ),
                ),
                (
                    "webhook",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="execution.webhook",
                    ),
                ),
            ],
            options={
                "abstract": False,
                "base_manager_name": "objects",
            },
        ),
        migrations.CreateModel(
            name="Bookmark",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("stream", models.UUIDField()),
                ("conversation", models.UUIDField(db_index=True)),
                ("version", models.IntegerField(default=0)),
                (
                    "watched",
                    models.BooleanField(
                        default=True, help_text="It may have more, which no backlog will tell of."
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="tenants.tenant"
                    ),
                ),
            ],
            options={
                "abstract": False,
                "base_manager_name": "objects",
                "indexes": [
                    models.Index(
                        condition=models.Q(("watched", True)), fields=["id"], name="bookmarks_watched"
                    )
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("stream", "tenant"), name="one_bookmark_per_plan")
                ],
            },
        ),
        migrations.CreateModel(
            name="CellRun",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("project", models.UUIDField()),
                ("run", models.CharField(max_length=32)),
                ("cell", models.CharField(max_length=64)),
                ("outputs", models.JSONField()),
                (
                    "extras",
                    models.JSONField(
                        help_text="An imported cell's metadata and attachments, kept for export."
                    ),
                ),
                ("final", models.BooleanField()),
                (
                    "tenant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="tenants.tenant"
                    ),
                ),
            ],
            options={
                "abstract": False,
                "base_manager_name": "objects",
                "constraints": [models.UniqueConstraint(fields=("project", "run"), name="one_row_per_run")],
            },
        ),
        migrations.AddIndex(
            model_name="entry",
            index=models.Index(fields=["tenant", "kind", "id"], name="entries_newest"),
        ),
        migrations.AddIndex(
            model_name="entry",
            index=models.Index(fields=["tenant", "kind", "agent", "id"], name="entries_of_agent"),
        ),
        migrations.AddIndex(
            model_name="entry",
            index=models.Index(
                condition=models.Q(("user__gt", "")), fields=["tenant", "user"], name="entries_of_user"
            ),
        ),
        migrations.AddIndex(
            model_name="entry",
            index=models.Index(fields=["tenant", "kind", "active_at"], name="entries_by_activity"),
        ),
        migrations.AddIndex(
            model_name="entry",
            index=models.Index(fields=["tenant", "plan_kind", "started_at"], name="entries_by_start"),
        ),
        migrations.AddIndex(
            model_name="entry",
            index=models.Index(
                condition=models.Q(("waiting_since__isnull", False)),
                fields=["tenant"],
                name="entries_waiting",
            ),
        ),
        migrations.AddConstraint(
            model_name="entry",
            constraint=models.UniqueConstraint(fields=("stream", "tenant"), name="one_entry_per_stream"),
        ),
        migrations.AddIndex(
            model_name="offer",
            index=models.Index(fields=["tenant", "day"], name="offers_by_day"),
        ),
        migrations.AddConstraint(
            model_name="offer",
            constraint=models.UniqueConstraint(fields=("conversation", "card"), name="one_offer_per_card"),
        ),
        migrations.AddConstraint(
            model_name="projectfile",
            constraint=models.UniqueConstraint(fields=("project", "path"), name="one_file_per_path"),
        ),
        migrations.AddIndex(
            model_name="stream",
            index=models.Index(
                condition=models.Q(("alarm_at__isnull", False)),
                fields=["alarm_at"],
                name="streams_with_alarm",
            ),
        ),
        migrations.AddIndex(
            model_name="stream",
            index=models.Index(
                condition=models.Q(("due_at__isnull", False)), fields=["due_at"], name="streams_due"
            ),
        ),
        migrations.AddIndex(
            model_name="stream",
            index=models.Index(condition=models.Q(("holder__gt", "")), fields=["pool"], name="streams_held"),
        ),
        migrations.AddIndex(
            model_name="stream",
            index=models.Index(
                condition=models.Q(("project__isnull", False)), fields=["project"], name="streams_of_project"
            ),
        ),
        migrations.AddIndex(
            model_name="stream",
            index=models.Index(
                condition=models.Q(("kind", "project")), fields=["tenant", "created_at"], name="projects"
            ),
        ),
        migrations.AddIndex(
            model_name="stream",
            index=models.Index(
                condition=models.Q(("user__gt", "")),
                fields=["tenant", "user", "created_at"],
                name="streams_of_user",
            ),
        ),
        migrations.AddIndex(
            model_name="storedevent",
            index=models.Index(
                condition=models.Q(("keyed", True)), fields=["stream", "commit"], name="events_keyed"
            ),
        ),
        migrations.AddConstraint(
            model_name="usageday",
            constraint=models.UniqueConstraint(fields=("tenant", "day"), name="one_sum_per_day"),
        ),
        migrations.AddIndex(
            model_name="delivery",
            index=models.Index(fields=["webhook", "id"], name="deliveries_newest"),
        ),
        migrations.AddIndex(
            model_name="delivery",
            index=models.Index(
                condition=models.Q(("due_at__isnull", False)), fields=["due_at"], name="deliveries_due"
            ),
        ),
        protect(
            "execution_backlog",
            "execution_bookmark",
            "execution_cellrun",
            "execution_delivery",
            "execution_entry",
            "execution_event",
            "execution_mention",
            "execution_offer",
            "execution_projectfile",
            "execution_stream",
            "execution_upload",
            "execution_usageday",
            "execution_webhook",
        ),
        migrations.RunPython(add_sql),
    ]
