"""The pages of usage, and of offers and drop-outs."""

from collections.abc import Callable, Sequence
from datetime import date, timedelta
from typing import Any, NamedTuple, TypeVar

from django import forms
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from execution.catalog.funnels import Funnel, funnels, offers_by_day
from execution.catalog.usage import usage_by_day
from execution.watching.forms import AgentField
from tenants.sites.admin import admin_site
from tenants.sites.forms import SiteForm
from tenants.sites.site import Link
from tenants.sites.visits import READERS

Day = TypeVar("Day", bound=tuple[Any, ...])

USUAL_DAYS = 30
FUNNELS_SHOWN = 24


class PeriodForm(SiteForm):
    days = forms.TypedChoiceField(
        label="Period", coerce=int, choices=[(days, f"Last {days} days") for days in (7, USUAL_DAYS, 90, 365)]
    )

    def __init__(self, request: HttpRequest) -> None:
        super().__init__({"days": USUAL_DAYS, **request.GET.dict()})
        self.is_valid()
        self.last = timezone.now().date()
        self.first = self.last - timedelta(days=self.cleaned_data.get("days", USUAL_DAYS) - 1)


class AgentPeriodForm(PeriodForm):
    agent = AgentField()


class Column(NamedTuple):
    text: str
    #: In per cent of the tallest, one for each series. Later ones are drawn over earlier ones.
    heights: list[float]


class Columns(NamedTuple):
    title: str
    series: Sequence[str]
    columns: list[Column]
    top: int
    first: date
    last: date


@admin_site.page("usage/", "usage", get=READERS, link=Link(24, "Watch", "Usage", "bar_chart"))
def usage(request: HttpRequest) -> HttpResponse:
    form = PeriodForm(request)
    days = usage_by_day(form.first, form.last)
    totals = {
        "Model calls": sum(day.calls for day in days),
        "Tokens read": sum(day.input_tokens for day in days),
        "Tokens written": sum(day.output_tokens for day in days),
    }
    charts = [
        _columns("Active conversations", days, ["Conversations"], lambda day: [day.conversations]),
        _columns(
            "Tokens",
            days,
            ["All", "Written"],
            lambda day: [day.input_tokens + day.output_tokens, day.output_tokens],
        ),
    ]
    return admin_site.show(
        request,
        "watching/usage.html",
        "Usage",
        form=form,
        totals=totals,
        charts=charts,
        days=[day for day in reversed(days) if day.calls],
    )


@admin_site.page(
    "guidance/", "guidance", get=READERS, link=Link(23, "Watch", "Offers and drop-outs", "route")
)
def guidance(request: HttpRequest) -> HttpResponse:
    form = AgentPeriodForm(request)
    agent = form.cleaned_data.get("agent", "")
    days = offers_by_day(form.first, form.last, agent=agent)
    made, accepted, completed = (sum(column) for column in zip(*(day[1:] for day in days), strict=True))
    found = funnels(form.first, form.last, agent=agent)
    return admin_site.show(
        request,
        "watching/guidance.html",
        "Offers and drop-outs",
        form=form,
        offers={"made": made, "accepted": accepted, "completed": completed},
        chart=_columns("Offers by day", days, ["Made", "Accepted", "Completed"], lambda day: day[1:]),
        days=[day for day in reversed(days) if day.made],
        funnels=[(funnel, _exits(funnel)) for funnel in found[:FUNNELS_SHOWN]],
        unshown=len(found[FUNNELS_SHOWN:]),
    )


def _columns(
    title: str, days: Sequence[Day], series: Sequence[str], values: Callable[[Day], Sequence[int]]
) -> Columns:
    top = max(max(values(day)) for day in days)
    columns = [
        Column(
            f"{day[0]:%d %b}: "
            + ", ".join(f"{name} {value:,}" for name, value in zip(series, values(day), strict=True)),
            [round(100 * value / (top or 1), 1) for value in values(day)],
        )
        for day in days
    ]
    return Columns(title, series, columns, top, days[0][0], days[-1][0])


def _exits(funnel: Funnel) -> list[tuple[str, int]]:
    return [
        (f"{number}. {title}" if title else f"Step {number}" if number else "Before the first step", count)
        for (number, title), count in sorted(funnel.left.items())
    ]
