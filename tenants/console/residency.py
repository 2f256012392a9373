"""Where a tenant's data really went: its model calls, and its calls through the outbound guard."""

from typing import NamedTuple

from django.db.models import Count, Max, Min, Sum
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse

from tenants.console.periods import Period, ReportForm
from tenants.models import HostCalls, ModelCall, Tenant
from tenants.outbound.reach import Reach
from tenants.problems import Malformed
from tenants.scope import as_tenant
from tenants.sites.operator import operator_site
from tenants.sites.site import Link
from tenants.sites.spreadsheets import csv_response
from tenants.sites.visits import OPERATORS

SHOWN = 200


class Destination(NamedTuple):
    kind: str
    destination: str
    region: str
    calls: int
    first_day: str
    last_day: str
    #: "allowed", "not sent", or "outside" what the tenant is allowed today.
    standing: str


@operator_site.page("residency/", "residency", get=OPERATORS, link=Link(20, "Reports", "Residency", "public"))
def residency(request: HttpRequest) -> HttpResponse:
    form, tenant, found = ReportForm(request, no_tenant="Choose a tenant"), None, []
    if form.is_valid():
        tenant, period = form.chosen()
        found = destinations(tenant, period) if tenant else []
    return operator_site.show(
        request,
        "console/residency.html",
        "Residency",
        form=form,
        tenant=tenant,
        rows=found[:SHOWN],
        left_out=len(found[SHOWN:]),
        outside=sum(each.calls for each in found if each.standing == "outside"),
    )


@operator_site.page("residency/report.csv", "residency_csv", get=OPERATORS)
def residency_csv(request: HttpRequest) -> StreamingHttpResponse:
    tenant, period = ReportForm(request, no_tenant="").chosen()
    if tenant is None:
        raise Malformed("Choose a tenant.")
    name = f"residency-{tenant}-{period.first}-{period.last}.csv"
    return csv_response(name, [Destination._fields, *destinations(tenant, period)])


def destinations(tenant: Tenant, period: Period) -> list[Destination]:
    """Those outside today's limits come first."""
    reach = Reach.of(tenant)
    with as_tenant(tenant.id):
        models = ModelCall.objects.filter(period.calls).values_list("endpoint", "model", "region")
        found = [
            Destination(
                "model",
                f"{endpoint} ({model})",
                region,
                calls,
                str(first.date()),
                str(last.date()),
                "allowed" if tenant.allows_region(region) else "outside",
            )
            for endpoint, model, region, calls, first, last in models.annotate(
                calls=Count("*"), first=Min("at"), last=Max("at")
            )
        ]
        hosts = HostCalls.objects.filter(day__range=(period.first, period.last))
        sums = hosts.values_list("purpose", "host", "sent").annotate(Sum("calls"), Min("day"), Max("day"))
        for purpose, host, sent, calls, first, last in sums:
            standing = "not sent" if not sent else "allowed" if reach.allows_host(host) else "outside"
            found.append(Destination(purpose, host, "", calls, str(first), str(last), standing))
    return sorted(found, key=lambda each: (each.standing != "outside", each.kind != "model", each))
