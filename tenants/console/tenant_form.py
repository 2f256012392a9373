"""The form for a tenant."""

from typing import Any, get_args

from django import forms

from tenants.console.editing import ROLES, EditForm, label_of
from tenants.models import Endpoint, Tenant
from tenants.problems import Fault, Invalid, parse
from tenants.provisioning.rules import keeping_rules
from tenants.provisioning.saving import TENANT_COLUMNS, describe_tenant, save_tenant
from tenants.provisioning.spec import TenantSpec
from tenants.sites.forms import Words
from tenants.vocabulary import Tier

ROLE_HINTS = {
    "chat": "Members, guided replies and the final answer.",
    "quick": "Routing, judging and other short questions.",
    "planning": "Drafts plans. The Dynamic Planner always uses this one.",
    "planning_fallback": "Tried when the planning model gives no valid draft.",
}


class TenantForm(EditForm):
    slug = forms.CharField(label="Name", help_text="Letters, digits, - and _. It cannot be changed later.")
    tier = forms.ChoiceField(choices=[(tier, tier.title()) for tier in get_args(Tier)])
    dynamic_planner = forms.BooleanField(
        label="Dynamic Planner", required=False, help_text="Guides may draft plans of their own. Needs Pro."
    )
    suspended = forms.BooleanField(required=False, help_text="Its agents stop answering. Nothing is deleted.")
    regions = Words(help_text="The only regions that its model calls may go to, such as eu. Empty means any.")
    approved_hosts = Words(
        widget=forms.Textarea({"rows": 3}),
        help_text="One a line. With regions set, its members and tools reach only these and private hosts.",
    )
    private_hosts = Words(
        widget=forms.Textarea({"rows": 3}),
        help_text="One a line. Names, addresses or CIDR ranges that are not public, but that it may call.",
    )
    grants = forms.MultipleChoiceField(
        label="Granted endpoints",
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="Its admins may pick these, or those above, for an agent's quick decisions and planning.",
    )
    max_concurrent = forms.IntegerField(label="Plans at once", min_value=1)
    requests_per_second = forms.IntegerField(label="API requests a second", min_value=1)
    monthly_conversations = forms.IntegerField(
        label="Conversations a month", min_value=0, required=False, help_text="Empty means no limit."
    )

    def __init__(self, data: Any, tenant: Tenant | None) -> None:
        self.tenant = tenant
        stored: Any = describe_tenant(tenant) if tenant else None
        values = stored or TenantSpec.model_construct(slug="").model_dump()
        models = {f"models_{role}": name for role, name in values["models"].items()}
        super().__init__(data, stored, values | values["features"] | models)
        self.fields["slug"].disabled = tenant is not None
        choices = [(each.name, label_of(each)) for each in Endpoint.objects.order_by("name")]
        self.fields["grants"].choices = choices  # type: ignore[attr-defined]
        for role, label in ROLES.items():
            self.fields[f"models_{role}"] = forms.ChoiceField(
                label=label,
                required=False,
                choices=[("", "None"), *choices],
                help_text=ROLE_HINTS[role],
                widget=forms.Select({"class": "site-input"}),
            )

    def sections(self) -> list[tuple[str, list[forms.BoundField]]]:
        names = {
            "Tenant": ["slug", "tier", "dynamic_planner", "suspended"],
            "Where its data may go": ["regions", "approved_hosts", "private_hosts"],
            "Models": [*(f"models_{role}" for role in ROLES), "grants"],
            "Quotas": ["max_concurrent", "requests_per_second", "monthly_conversations"],
        }
        return [(title, [self[name] for name in fields]) for title, fields in names.items()]

    def clean_dynamic_planner(self) -> bool:
        if (wanted := self.cleaned_data["dynamic_planner"]) and self.cleaned_data.get("tier") != "pro":
            raise forms.ValidationError("The Dynamic Planner needs the Pro tier. Choose Pro, or turn it off.")
        return bool(wanted)

    def save(self, actor: str) -> Tenant:
        given = self.cleaned_data
        spec = parse(
            TenantSpec,
            {name: given[name] for name in given.keys() & {*TENANT_COLUMNS, "grants"}}
            | {"features": {"dynamic_planner": True} if given["dynamic_planner"] else {}}
            | {"models": {role: name for role in ROLES if (name := given[f"models_{role}"])}},
        )
        try:
            with keeping_rules():
                stored = Tenant.objects.filter(slug=spec.slug).first()
                if stored and not self.tenant:
                    raise Invalid([Fault("taken", "slug", "A tenant has this name already.")])
                self.require_unchanged(describe_tenant(stored) if stored else None)
                return save_tenant(spec, actor=actor)
        except Invalid as invalid:
            own = f"tenant {spec.slug}, "
            raise Invalid(
                [Fault(each.code, each.place.removeprefix(own), each.detail) for each in invalid.faults]
            ) from None
