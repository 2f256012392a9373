"""Usage for billing: totals by tenant, and a CSV with a row for each conversation."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

from django.db.models import Count, Max, Min, QuerySet, Sum
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse

from tenants.console.periods import Period, ReportForm
from tenants.models import ModelCall, Preview, Tenant
from tenants.scope import as_tenant
from tenants.sites.operator import operator_site
from tenants.sites.paging import page_of
from tenants.sites.site import Link
from tenants.sites.spreadsheets import csv_response
from tenants.sites.visits import OPERATORS

BATCH = 5000
COLUMNS = (
    "tenant",
    "conversation",
    "first_call",
    "last_call",
    "calls",
    "input_tokens",
    "output_tokens",
    "models",
)
SUMS = {"calls": Count("*"), "read": Sum("input_tokens"), "written": Sum("output_tokens")}


@operator_site.page("billing/", "billing", get=OPERATORS, link=Link(21, "Reports", "Billing", "receipt_long"))
def billing(request: HttpRequest) -> HttpResponse:
    form, page, rows = ReportForm(request, no_tenant="All tenants"), None, []
    if form.is_valid():
        tenant, period = form.chosen()
        page = page_of(request, _tenants(tenant))
        calls = _billed(period).filter(tenant__in=list(page))
        sums = calls.values("tenant").annotate(conversations=Count("conversation", distinct=True), **SUMS)
        totals = {row["tenant"]: row for row in sums}
        rows = [(each, totals.get(each.id)) for each in page]
    return operator_site.show(request, "console/billing.html", "Billing", form=form, page=page, rows=rows)


@operator_site.page("billing/usage.csv", "billing_csv", get=OPERATORS)
def billing_csv(request: HttpRequest) -> StreamingHttpResponse:
    tenant, period = ReportForm(request, no_tenant="").chosen()
    name = f"usage-{tenant or 'all'}-{period.first}-{period.last}.csv"
    return csv_response(name, _rows(list(_tenants(tenant)), period))


def _tenants(only: Tenant | None) -> QuerySet[Tenant]:
    return Tenant.objects.filter(**({"id": only.id} if only else {})).order_by("slug")


def _billed(period: Period) -> QuerySet[ModelCall]:
    return ModelCall.objects.filter(period.calls).exclude(
        conversation__in=Preview.objects.values("conversation")
    )


def _rows(tenants: list[Tenant], period: Period) -> Iterator[Sequence[object]]:
    yield COLUMNS
    for tenant in tenants:
        after = None
        while parts := _batch(tenant, period, after):
            for after, group in groupby(parts, itemgetter("conversation")):
                own = list(group)
                yield (
                    tenant.slug,
                    str(after),
                    min(each["first"] for each in own).isoformat(timespec="seconds"),
                    max(each["last"] for each in own).isoformat(timespec="seconds"),
                    *(sum(each[name] for each in own) for name in SUMS),
                    ", ".join(sorted(each["model"] for each in own)),
                )


def _batch(tenant: Tenant, period: Period, after: object) -> list[Any]:
    """The next conversations' sums, model by model. Each batch is a short query, at any size."""
    with as_tenant(tenant.id):
        calls = _billed(period).order_by("conversation")
        if after:
            calls = calls.filter(conversation__gt=after)
        if not (ids := list(calls.values_list("conversation", flat=True)[:BATCH])):
            return []
        parts = calls.filter(conversation__lte=ids[-1]).values("conversation", "model")
        return list(parts.annotate(first=Min("at"), last=Max("at"), **SUMS))
