"""A tenant's usage by day, in UTC, from its billing rows. Previews are left out."""

from datetime import date, timedelta
from typing import NamedTuple

from django.db.models import Count, Max, Sum
from django.db.models.functions import TruncDate
from django.utils import timezone

from execution.catalog.searching import not_in_preview, start_of
from execution.models import UsageDay
from tenants.models import ModelCall

DAY = timedelta(days=1)
# Long enough for every billing row of a day to have been committed.
SETTLING = timedelta(minutes=10)


class Usage(NamedTuple):
    day: date
    #: Those with a model call on this day.
    conversations: int = 0
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0


def days_between(first: date, last: date) -> list[date]:
    return [first + DAY * offset for offset in range((last - first).days + 1)]


def usage_by_day(first: date, last: date) -> list[Usage]:
    """One for every day from `first` to `last`."""
    unsummed = _first_unsummed()
    summed = UsageDay.objects.filter(day__range=(first, last)).values_list(*Usage._fields)
    found = {row[0]: Usage(*row) for row in summed} | _sum(max(first, unsummed or first), last)
    return [found.get(day, Usage(day)) for day in days_between(first, last)]


def sum_up_past_days() -> None:
    last, first = (timezone.now() - SETTLING).date() - DAY, _first_unsummed()
    if first is None or first <= last:
        # The last day gets a row even if it was idle, to mark how far the sums go.
        days = {last: Usage(last)} | _sum(first or date(2000, 1, 1), last)
        UsageDay.objects.bulk_create(
            (UsageDay(**day._asdict()) for day in days.values()), ignore_conflicts=True
        )


def _first_unsummed() -> date | None:
    last: date | None = UsageDay.objects.aggregate(last=Max("day"))["last"]
    return last and last + DAY


def _sum(first: date, last: date) -> dict[date, Usage]:
    calls = ModelCall.objects.filter(not_in_preview(), at__gte=start_of(first), at__lt=start_of(last + DAY))
    rows = calls.values_list(TruncDate("at")).annotate(
        chats=Count("conversation", distinct=True),
        calls=Count("*"),
        read=Sum("input_tokens"),
        written=Sum("output_tokens"),
    )
    return {row[0]: Usage(*row) for row in rows}
