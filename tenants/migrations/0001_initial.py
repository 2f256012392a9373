"""The tenants' tables, each tenant-owned one behind row-level security."""

import django.core.serializers.json
import django.db.models.deletion
import django.db.models.functions.datetime
from django.conf import settings
from django.core.management import call_command
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

import tenants.sealing
from tenants.configuration import create_stamp, stamp_changes
from tenants.row_security import protect


def create_cache_table(apps: object, editor: BaseDatabaseSchemaEditor) -> None:
    # Done here, so that `planloom migrate` is all that an operator has to run.
    call_command("createcachetable", database=editor.connection.alias, verbosity=0)


def watch_configuration(apps: object, editor: BaseDatabaseSchemaEditor) -> None:
    create_stamp(editor)
    stamp_changes(editor, "tenants_tenant", "tenants_endpoint", "tenants_assignment", "tenants_grant")


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Person",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("password", models.CharField(max_length=128, verbose_name="password")),
                ("last_login", models.DateTimeField(blank=True, null=True, verbose_name="last login")),
                ("email", models.EmailField(help_text="In lower case.", max_length=254, unique=True)),
                ("name", models.CharField(blank=True, max_length=64)),
                ("is_operator", models.BooleanField(default=False)),
                (
                    "proven",
                    models.BooleanField(
                        default=False,
                        help_text="More than a tenant admin's word says that the address is this person's.",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Endpoint",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=64, unique=True)),
                ("api", models.CharField(max_length=16)),
                ("base_url", models.CharField(max_length=2000)),
                ("model", models.CharField(max_length=200)),
                ("region", models.CharField(blank=True, max_length=64)),
                ("sealed_key", models.TextField(blank=True)),
                ("api_version", models.CharField(blank=True, help_text="Azure only.", max_length=32)),
                ("timeout", models.FloatField(default=120, help_text="Seconds for a whole call.")),
                (
                    "quick_timeout",
                    models.FloatField(default=15, help_text="Seconds for a whole call in the quick role."),
                ),
                (
                    "context_tokens",
                    models.PositiveIntegerField(
                        help_text="A longer prompt is refused, where the server would silently cut it.",
                        null=True,
                    ),
                ),
                (
                    "max_concurrent",
                    models.PositiveIntegerField(
                        blank=True, help_text="Calls at once, over all workers.", null=True
                    ),
                ),
                ("profile", models.JSONField(default=dict, help_text="A Profile.")),
            ],
        ),
        migrations.CreateModel(
            name="OperatorAuditEntry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("at", models.DateTimeField(db_default=django.db.models.functions.datetime.Now())),
                ("actor", models.CharField(max_length=300)),
                ("action", models.CharField(max_length=64)),
                ("subject", models.CharField(max_length=300)),
                (
                    "before",
                    models.JSONField(encoder=django.core.serializers.json.DjangoJSONEncoder, null=True),
                ),
                (
                    "after",
                    models.JSONField(encoder=django.core.serializers.json.DjangoJSONEncoder, null=True),
                ),
            ],
            options={
                "verbose_name_plural": "audit trail",
            },
        ),
        migrations.CreateModel(
            name="Evaluation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("started_at", models.DateTimeField(db_default=django.db.models.functions.datetime.Now())),
                (
                    "alive_until",
                    models.DateTimeField(
                        help_text="Renewed while it runs, and empty once it has ended.", null=True
                    ),
                ),
                ("done", models.PositiveIntegerField(default=0)),
                ("total", models.PositiveIntegerField(default=0)),
                ("results", models.JSONField(default=list)),
                ("fault", models.TextField(blank=True)),
                (
                    "endpoint",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="tenants.endpoint"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Tenant",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("slug", models.SlugField(max_length=64, unique=True)),
                ("tier", models.CharField(default="free", max_length=16)),
                ("features", models.JSONField(default=dict)),
                ("regions", models.JSONField(default=list, help_text="Empty means any region.")),
                ("private_hosts", models.JSONField(default=list)),
                ("approved_hosts", models.JSONField(default=list)),
                ("suspended", models.BooleanField(default=False)),
                (
                    "max_concurrent",
                    models.PositiveIntegerField(default=50, help_text="Plans that may run at once."),
                ),
                ("requests_per_second", models.PositiveIntegerField(default=200)),
                (
                    "monthly_conversations",
                    models.PositiveIntegerField(blank=True, help_text="Empty means no limit.", null=True),
                ),
                (
                    "retention_days",
                    models.PositiveIntegerField(blank=True, help_text="Empty means for ever.", null=True),
                ),
                (
                    "sealed_signing_secret",
                    models.TextField(default=tenants.sealing.new_signing_secret, editable=False),
                ),
                ("sealed_old_signing_secret", models.TextField(blank=True, editable=False)),
                ("old_signing_secret_until", models.DateTimeField(editable=False, null=True)),
            ],
            options={
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(("tier__in", ("free", "pro"))), name="tenant_tier_known"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Preview",
            fields=[
                ("conversation", models.UUIDField(primary_key=True, serialize=False)),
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
        migrations.AddField(
            model_name="endpoint",
            name="reserved_for",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="tenants.tenant",
            ),
        ),
        migrations.CreateModel(
            name="CallTicket",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("process", models.UUIDField()),
                ("call", models.UUIDField()),
                ("seat", models.PositiveIntegerField(null=True)),
                (
                    "seen_at",
                    models.DateTimeField(
                        db_default=django.db.models.functions.datetime.Now(),
                        help_text="When its process last showed life.",
                    ),
                ),
                (
                    "endpoint",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tenants.endpoint",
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
            name="AuditEntry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("at", models.DateTimeField(db_default=django.db.models.functions.datetime.Now())),
                ("actor", models.CharField(max_length=300)),
                ("action", models.CharField(max_length=64)),
                ("subject", models.CharField(max_length=300)),
                (
                    "before",
                    models.JSONField(encoder=django.core.serializers.json.DjangoJSONEncoder, null=True),
                ),
                (
                    "after",
                    models.JSONField(encoder=django.core.serializers.json.DjangoJSONEncoder, null=True),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="tenants.tenant"
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "audit trail",
                "abstract": False,
                "base_manager_name": "objects",
            },
        ),
        migrations.CreateModel(
            name="Assignment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("role", models.CharField(max_length=32)),
                ("agent", models.CharField(blank=True, max_length=64)),
                (
                    "endpoint",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="tenants.endpoint"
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
            name="ApiKey",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(blank=True, max_length=64)),
                ("role", models.CharField(max_length=16)),
                ("digest", models.CharField(max_length=64, unique=True)),
                (
                    "hint",
                    models.CharField(
                        help_text="The key's last characters, to tell keys apart.", max_length=8
                    ),
                ),
                (
                    "origins",
                    models.JSONField(
                        blank=True, default=list, help_text="Sites whose pages may use it or its tokens."
                    ),
                ),
                ("created_at", models.DateTimeField(db_default=django.db.models.functions.datetime.Now())),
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
            name="OperatorInvitation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("email", models.EmailField(max_length=254)),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("proves", models.BooleanField(help_text="No tenant admin has seen the link.")),
                ("expires_at", models.DateTimeField()),
                (
                    "inviter",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("email",), name="one_operator_invitation_per_address")
                ],
            },
        ),
        migrations.CreateModel(
            name="MonthlyUse",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("month", models.DateField(help_text="Its first day.")),
                ("conversations", models.PositiveIntegerField()),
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
                "constraints": [
                    models.UniqueConstraint(fields=("tenant", "month"), name="one_use_per_month")
                ],
            },
        ),
        migrations.CreateModel(
            name="ModelCall",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("at", models.DateTimeField(db_default=django.db.models.functions.datetime.Now())),
                ("conversation", models.UUIDField()),
                ("role", models.CharField(max_length=32)),
                ("endpoint", models.CharField(max_length=64)),
                ("model", models.CharField(max_length=200)),
                ("region", models.CharField(blank=True, max_length=64)),
                ("input_tokens", models.PositiveIntegerField()),
                ("output_tokens", models.PositiveIntegerField()),
                ("seconds", models.FloatField()),
                ("outcome", models.CharField(max_length=32)),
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
                    models.Index(fields=["at"], name="calls_by_time"),
                    models.Index(fields=["tenant", "conversation"], name="calls_by_conversation"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Membership",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("role", models.CharField(max_length=16)),
                (
                    "person",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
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
                "constraints": [
                    models.UniqueConstraint(fields=("tenant", "person"), name="one_membership_per_person"),
                    models.CheckConstraint(
                        condition=models.Q(("role__in", ("admin", "developer", "analyst", "viewer"))),
                        name="membership_role_known",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Invitation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("email", models.EmailField(max_length=254)),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("proves", models.BooleanField(help_text="No tenant admin has seen the link.")),
                ("expires_at", models.DateTimeField()),
                ("role", models.CharField(max_length=16)),
                (
                    "inviter",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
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
                "constraints": [
                    models.UniqueConstraint(fields=("tenant", "email"), name="one_invitation_per_address"),
                    models.CheckConstraint(
                        condition=models.Q(("role__in", ("admin", "developer", "analyst", "viewer"))),
                        name="invitation_role_known",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="HostCalls",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("day", models.DateField()),
                ("purpose", models.CharField(max_length=16)),
                ("host", models.CharField(max_length=253)),
                (
                    "sent",
                    models.BooleanField(help_text="Otherwise the guard refused, or no connection was made."),
                ),
                ("calls", models.PositiveBigIntegerField(default=0)),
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
                "constraints": [
                    models.UniqueConstraint(
                        fields=("tenant", "day", "purpose", "host", "sent"), name="one_count_per_host"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Grant",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "endpoint",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="tenants.endpoint"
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
                "constraints": [
                    models.UniqueConstraint(fields=("tenant", "endpoint"), name="one_grant_per_endpoint")
                ],
            },
        ),
        migrations.AddConstraint(
            model_name="endpoint",
            constraint=models.CheckConstraint(
                condition=models.Q(("api__in", ("openai", "ollama", "azure", "anthropic"))),
                name="endpoint_api_known",
            ),
        ),
        migrations.AddConstraint(
            model_name="callticket",
            constraint=models.UniqueConstraint(fields=("endpoint", "seat"), name="one_call_per_seat"),
        ),
        migrations.AddConstraint(
            model_name="assignment",
            constraint=models.UniqueConstraint(
                fields=("tenant", "role", "agent"), name="one_assignment_per_role"
            ),
        ),
        migrations.AddConstraint(
            model_name="assignment",
            constraint=models.CheckConstraint(
                condition=models.Q(("role__in", ("chat", "quick", "planning", "planning_fallback"))),
                name="assignment_role_known",
            ),
        ),
        migrations.AddConstraint(
            model_name="apikey",
            constraint=models.CheckConstraint(
                condition=models.Q(("role__in", ("admin", "developer", "server", "client"))),
                name="key_role_known",
            ),
        ),
        protect(
            "tenants_apikey",
            "tenants_assignment",
            "tenants_auditentry",
            "tenants_callticket",
            "tenants_grant",
            "tenants_hostcalls",
            "tenants_invitation",
            "tenants_membership",
            "tenants_modelcall",
            "tenants_monthlyuse",
            "tenants_preview",
        ),
        migrations.RunPython(create_cache_table),
        migrations.RunPython(watch_configuration),
    ]
