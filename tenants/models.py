"""Tenants, their people and keys, the model endpoints, who is assigned which, and what they used."""

from typing import Any, ClassVar, Self, get_args

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.core.serializers.json import DjangoJSONEncoder
from django.db import models
from django.db.models.functions import Now

from tenants.owned import TenantOwned
from tenants.people.roles import PersonRole
from tenants.sealing import new_signing_secret
from tenants.vocabulary import PRO_FEATURES, Api, Feature, KeyRole, ModelRole, Tier


def _one_of(field: str, words: Any, *, name: str) -> models.CheckConstraint:
    return models.CheckConstraint(condition=models.Q(**{f"{field}__in": get_args(words)}), name=name)


class Tenant(models.Model):
    slug = models.SlugField(max_length=64, unique=True)
    tier = models.CharField(max_length=16, default="free")
    features = models.JSONField(default=dict)
    regions = models.JSONField(default=list, help_text="Empty means any region.")
    private_hosts = models.JSONField(default=list)
    approved_hosts = models.JSONField(default=list)
    suspended = models.BooleanField(default=False)
    max_concurrent = models.PositiveIntegerField(default=50, help_text="Plans that may run at once.")
    requests_per_second = models.PositiveIntegerField(default=200)
    monthly_conversations = models.PositiveIntegerField(
        null=True, blank=True, help_text="Empty means no limit."
    )
    retention_days = models.PositiveIntegerField(null=True, blank=True, help_text="Empty means for ever.")
    sealed_signing_secret = models.TextField(default=new_signing_secret, editable=False)
    sealed_old_signing_secret = models.TextField(blank=True, editable=False)
    old_signing_secret_until = models.DateTimeField(null=True, editable=False)

    class Meta:
        constraints = [_one_of("tier", Tier, name="tenant_tier_known")]

    def __str__(self) -> str:
        return self.slug

    def has_feature(self, feature: Feature) -> bool:
        return bool(self.features.get(feature)) and (self.tier == "pro" or feature not in PRO_FEATURES)

    def allows_region(self, region: str) -> bool:
        return not self.regions or region in self.regions


class Person(AbstractBaseUser):
    """Someone who signs in. No tenant owns a person, since one can belong to several."""

    email = models.EmailField(unique=True, help_text="In lower case.")
    name = models.CharField(max_length=64, blank=True)
    is_operator = models.BooleanField(default=False)
    proven = models.BooleanField(
        default=False, help_text="More than a tenant admin's word says that the address is this person's."
    )

    objects: ClassVar[BaseUserManager[Self]] = BaseUserManager()

    USERNAME_FIELD = "email"


class Membership(TenantOwned):
    person = models.ForeignKey(Person, models.CASCADE, related_name="+")
    role = models.CharField(max_length=16)

    class Meta(TenantOwned.Meta):
        constraints = [
            models.UniqueConstraint(fields=["tenant", "person"], name="one_membership_per_person"),
            _one_of("role", PersonRole, name="membership_role_known"),
        ]


class Invited(models.Model):
    """Accepting or withdrawing an invitation deletes it."""

    email = models.EmailField()
    digest = models.CharField(max_length=64, unique=True)
    proves = models.BooleanField(help_text="No tenant admin has seen the link.")
    inviter = models.ForeignKey(Person, models.CASCADE, related_name="+")
    expires_at = models.DateTimeField()

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.email


class Invitation(TenantOwned, Invited):
    role = models.CharField(max_length=16)

    class Meta(TenantOwned.Meta):
        constraints = [
            models.UniqueConstraint(fields=["tenant", "email"], name="one_invitation_per_address"),
            _one_of("role", PersonRole, name="invitation_role_known"),
        ]


class OperatorInvitation(Invited):
    class Meta:
        constraints = [models.UniqueConstraint(fields=["email"], name="one_operator_invitation_per_address")]


class Endpoint(models.Model):
    """One model at one address. Endpoints are the operator's, and tenants share them."""

    name = models.CharField(max_length=64, unique=True)
    api = models.CharField(max_length=16)
    base_url = models.CharField(max_length=2000)
    model = models.CharField(max_length=200)
    region = models.CharField(max_length=64, blank=True)
    sealed_key = models.TextField(blank=True)
    api_version = models.CharField(max_length=32, blank=True, help_text="Azure only.")
    timeout = models.FloatField(default=120, help_text="Seconds for a whole call.")
    quick_timeout = models.FloatField(default=15, help_text="Seconds for a whole call in the quick role.")
    context_tokens = models.PositiveIntegerField(
        null=True, help_text="A longer prompt is refused, where the server would silently cut it."
    )
    max_concurrent = models.PositiveIntegerField(
        null=True, blank=True, help_text="Calls at once, over all workers."
    )
    reserved_for = models.ForeignKey(Tenant, models.PROTECT, null=True, blank=True, related_name="+")
    profile = models.JSONField(default=dict, help_text="A Profile.")

    class Meta:
        constraints = [_one_of("api", Api, name="endpoint_api_known")]

    def __str__(self) -> str:
        return self.name


class Evaluation(models.Model):
    """The latest run of the built-in evaluation cases against an endpoint."""

    endpoint = models.OneToOneField(Endpoint, models.CASCADE, related_name="+")
    started_at = models.DateTimeField(db_default=Now())
    alive_until = models.DateTimeField(
        null=True, help_text="Renewed while it runs, and empty once it has ended."
    )
    done = models.PositiveIntegerField(default=0)
    total = models.PositiveIntegerField(default=0)
    results = models.JSONField(default=list)
    fault = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"Evaluation of {self.endpoint}"


class Assignment(TenantOwned):
    """The endpoint that serves a role for a tenant or, where `agent` is set, for one of its agents."""

    role = models.CharField(max_length=32)
    agent = models.CharField(max_length=64, blank=True)
    endpoint = models.ForeignKey(Endpoint, models.PROTECT, related_name="+")

    class Meta(TenantOwned.Meta):
        constraints = [
            models.UniqueConstraint(fields=["tenant", "role", "agent"], name="one_assignment_per_role"),
            _one_of("role", ModelRole, name="assignment_role_known"),
        ]


class Grant(TenantOwned):
    """An endpoint that a tenant's agents may pick instead of the assigned one."""

    endpoint = models.ForeignKey(Endpoint, models.PROTECT, related_name="+")

    class Meta(TenantOwned.Meta):
        constraints = [models.UniqueConstraint(fields=["tenant", "endpoint"], name="one_grant_per_endpoint")]


class ApiKey(TenantOwned):
    """Revoking a key deletes it."""

    name = models.CharField(max_length=64, blank=True)
    role = models.CharField(max_length=16)
    digest = models.CharField(max_length=64, unique=True)
    hint = models.CharField(max_length=8, help_text="The key's last characters, to tell keys apart.")
    origins = models.JSONField(
        default=list, blank=True, help_text="Sites whose pages may use it or its tokens."
    )
    created_at = models.DateTimeField(db_default=Now())

    class Meta(TenantOwned.Meta):
        constraints = [_one_of("role", KeyRole, name="key_role_known")]


class ModelCall(TenantOwned):
    """The billing row of one model call. Names are copied, so that it outlives a change of endpoint."""

    at = models.DateTimeField(db_default=Now())
    conversation = models.UUIDField()
    role = models.CharField(max_length=32)
    endpoint = models.CharField(max_length=64)
    model = models.CharField(max_length=200)
    region = models.CharField(max_length=64, blank=True)
    input_tokens = models.PositiveIntegerField()
    output_tokens = models.PositiveIntegerField()
    seconds = models.FloatField()
    outcome = models.CharField(max_length=32)

    class Meta(TenantOwned.Meta):
        indexes = [
            models.Index(fields=["at"], name="calls_by_time"),
            models.Index(fields=["tenant", "conversation"], name="calls_by_conversation"),
        ]


class HostCalls(TenantOwned):
    """One day's calls through the outbound guard to one host."""

    day = models.DateField()
    purpose = models.CharField(max_length=16)
    host = models.CharField(max_length=253)
    sent = models.BooleanField(help_text="Otherwise the guard refused, or no connection was made.")
    calls = models.PositiveBigIntegerField(default=0)

    class Meta(TenantOwned.Meta):
        constraints = [
            models.UniqueConstraint(
                fields=["tenant", "day", "purpose", "host", "sent"], name="one_count_per_host"
            )
        ]


class CallTicket(TenantOwned):
    """A model call that has, or waits for, one of the seats of an endpoint with a `max_concurrent`."""

    endpoint = models.ForeignKey(Endpoint, models.CASCADE, related_name="+", db_index=False)
    process = models.UUIDField()
    call = models.UUIDField()
    seat = models.PositiveIntegerField(null=True)
    seen_at = models.DateTimeField(db_default=Now(), help_text="When its process last showed life.")

    class Meta(TenantOwned.Meta):
        constraints = [models.UniqueConstraint(fields=["endpoint", "seat"], name="one_call_per_seat")]


class MonthlyUse(TenantOwned):
    """What a tenant with a quota has used of it in one calendar month, by UTC."""

    month = models.DateField(help_text="Its first day.")
    conversations = models.PositiveIntegerField()

    class Meta(TenantOwned.Meta):
        constraints = [models.UniqueConstraint(fields=["tenant", "month"], name="one_use_per_month")]


class Preview(TenantOwned):
    """A conversation that staff hold with their own agent. It is not billed, and counts towards no quota."""

    conversation = models.UUIDField(primary_key=True)


class Audited(models.Model):
    at = models.DateTimeField(db_default=Now())
    actor = models.CharField(max_length=300)
    action = models.CharField(max_length=64)
    subject = models.CharField(max_length=300)
    before = models.JSONField(null=True, encoder=DjangoJSONEncoder)
    after = models.JSONField(null=True, encoder=DjangoJSONEncoder)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return f"{self.action} {self.subject}"


class AuditEntry(TenantOwned, Audited):
    """A change within a tenant, which its admins can read."""

    class Meta(TenantOwned.Meta):
        verbose_name_plural = "audit trail"


class OperatorAuditEntry(Audited):
    """A change by an operator, which only operators can read."""

    class Meta:
        verbose_name_plural = "audit trail"
