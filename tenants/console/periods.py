"""The tenant and the days that a report covers."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from typing import Any

from django import forms
from django.db.models import Q
from django.http import HttpRequest

from tenants.models import Tenant
from tenants.problems import Malformed
from tenants.sites.forms import SiteForm


@dataclass(frozen=True)
class Period:
    """Whole days in UTC, both ends included."""

    first: date
    last: date

    @property
    def calls(self) -> Q:
        return Q(
            at__range=(
                datetime.combine(self.first, time.min, UTC),
                datetime.combine(self.last, time.max, UTC),
            )
        )


class ReportForm(SiteForm):
    tenant = forms.ModelChoiceField(Tenant.objects.order_by("slug"), required=False, to_field_name="slug")
    first = forms.DateField(label="From", widget=forms.DateInput({"type": "date"}))
    last = forms.DateField(label="Up to and including", widget=forms.DateInput({"type": "date"}))

    def __init__(self, request: HttpRequest, *, no_tenant: str) -> None:
        today = datetime.now(UTC).date()
        super().__init__({"first": str(today.replace(day=1)), "last": str(today), **request.GET.dict()})
        self.fields["tenant"].empty_label = no_tenant  # type: ignore[attr-defined]

    def clean_last(self) -> Any:
        if self.cleaned_data["last"] < self.cleaned_data.get("first", date.min):
            raise forms.ValidationError("This is before the first day.")
        return self.cleaned_data["last"]

    def chosen(self) -> tuple[Tenant | None, Period]:
        if not self.is_valid():
            name = next(iter(self.errors))
            raise Malformed(f"{self[name].label}: {self.errors[name][0]}")
        return self.cleaned_data["tenant"], Period(self.cleaned_data["first"], self.cleaned_data["last"])
