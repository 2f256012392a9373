"""The console's health page: workers, waiting work, stalled plans and endpoint errors."""

from datetime import timedelta
from typing import Any, get_args

from django.db.models import Count, F, Max
from django.db.models.functions import Now
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from execution.models import Stream, Worker
from tenants.gateway.calls import Failure
from tenants.models import ModelCall
from tenants.provisioning.rules import standing_faults
from tenants.sites.operator import operator_site
from tenants.sites.site import Link
from tenants.sites.visits import OPERATORS

SHOWN = 10
ERROR_WINDOW = timedelta(hours=1)
# A sweep finds work within half a second, so anything older than this is being held up.
LATE = timedelta(seconds=10)


@operator_site.page("health/", "health", get=OPERATORS, link=Link(22, "Reports", "Health", "monitor_heart"))
def health(request: HttpRequest) -> HttpResponse:
    held = dict(Stream.objects.filter(holder__gt="").values_list("holder").annotate(Count("id")))
    alive = Worker.objects.filter(alive_until__gte=Now()).order_by("id").values_list("id", flat=True)
    workers = [(id, held.pop(id, 0)) for id in alive]
    waiting = Stream.objects.filter(due_at__isnull=False)
    oldest = list(
        waiting.order_by("due_at").values("id", "kind", "tenant__slug", waited=Now() - F("due_at"))[:SHOWN]
    )
    # Only notebook plans stall, and the test for a project keeps this off every other plan's view.
    stalled = Stream.objects.filter(project__isnull=False, kind="plan", view__stalled=True)
    return operator_site.show(
        request,
        "console/health.html",
        "Health",
        workers=workers,
        abandoned=sum(held.values()),
        waiting=waiting.count(),
        oldest=[row | {"seconds": round(row["waited"].total_seconds())} for row in oldest],
        late=bool(oldest) and oldest[0]["waited"] > LATE,
        stalled_count=stalled.count(),
        stalled=stalled.order_by("created_at").values("id", "created_at", "tenant__slug")[:SHOWN],
        endpoints=(endpoints := _endpoints()),
        errors=sum(each["errors"] for each in endpoints),
        faults=list(standing_faults())[:SHOWN],
    )


def _endpoints() -> list[dict[str, Any]]:
    recent = ModelCall.objects.filter(at__gte=timezone.now() - ERROR_WINDOW)
    found: dict[str, dict[str, Any]] = {}
    for name, outcome, calls, last in recent.values_list("endpoint", "outcome").annotate(
        Count("id"), Max("at")
    ):
        row = found.setdefault(name, {"name": name, "calls": 0, "errors": 0, "kinds": [], "last": None})
        row["calls"] += calls
        if outcome in get_args(Failure):
            row["errors"] += calls
            row["kinds"].append(f"{calls} {outcome}")
            row["last"] = max(last, row["last"] or last)
    return sorted(found.values(), key=lambda row: (-row["errors"], row["name"]))
