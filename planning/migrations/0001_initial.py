"""The agents' and storylines' tables, behind row-level security."""

import django.db.models.deletion
import django.db.models.functions.datetime
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

from tenants.configuration import stamp_changes
from tenants.row_security import protect


def watch_configuration(apps: object, editor: BaseDatabaseSchemaEditor) -> None:
    stamp_changes(editor, "planning_agent", "planning_storyline")


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("tenants", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Agent",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("slug", models.SlugField(max_length=64)),
                ("version", models.PositiveIntegerField(default=1)),
                ("spec", models.JSONField(help_text="An AgentSpec.")),
                ("knowledge", models.JSONField(default=list, help_text="A list of Documents.")),
                ("knowledge_digest", models.CharField(blank=True, max_length=64)),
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
            name="AgentVersion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField()),
                ("at", models.DateTimeField(db_default=django.db.models.functions.datetime.Now())),
                ("actor", models.CharField(max_length=200)),
                ("config", models.JSONField(help_text="An AgentConfig.")),
                (
                    "agent",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="planning.agent"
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
            name="Storyline",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField()),
                ("at", models.DateTimeField(db_default=django.db.models.functions.datetime.Now())),
                ("actor", models.CharField(max_length=200)),
                ("slug", models.SlugField(max_length=64)),
                (
                    "start",
                    models.TextField(
                        blank=True, help_text='"always", when it applies, or empty for the API alone.'
                    ),
                ),
                ("graph", models.JSONField()),
                ("current", models.BooleanField(default=True)),
                (
                    "agent",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="planning.agent"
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
            name="UnpublishedStoryline",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("slug", models.SlugField(max_length=64)),
                ("written", models.JSONField(help_text="A StorylineDraft, whose steps may have faults.")),
                (
                    "agent",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="planning.agent"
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
        migrations.AddConstraint(
            model_name="agent",
            constraint=models.UniqueConstraint(fields=("tenant", "slug"), name="one_agent_per_slug"),
        ),
        migrations.AddConstraint(
            model_name="agentversion",
            constraint=models.UniqueConstraint(fields=("agent", "version"), name="one_config_per_version"),
        ),
        migrations.AddConstraint(
            model_name="storyline",
            constraint=models.UniqueConstraint(
                fields=("agent", "slug", "version"), name="one_storyline_per_version"
            ),
        ),
        migrations.AddConstraint(
            model_name="storyline",
            constraint=models.UniqueConstraint(
                condition=models.Q(("current", True)), fields=("agent", "slug"), name="one_current_storyline"
            ),
        ),
        migrations.AddConstraint(
            model_name="unpublishedstoryline",
            constraint=models.UniqueConstraint(fields=("agent", "slug"), name="one_draft_per_storyline"),
        ),
        protect(
            "planning_agent", "planning_agentversion", "planning_storyline", "planning_unpublishedstoryline"
        ),
        migrations.RunPython(watch_configuration),
    ]
