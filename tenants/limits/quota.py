"""A tenant's monthly conversations. The count has a row of its own, so erasing one gives nothing back."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

from django.db.models import F

from tenants.models import MonthlyUse
from tenants.problems import Problem, TooFast, Unavailable


class QuotaExceeded(TooFast):
    code = "quota_exceeded"


@contextmanager
def one_conversation(limit: int, *, started_since: Callable[[datetime], int]) -> Iterator[None]:
    """Start the conversation inside. `started_since` counts those from before the month's count began."""
    now = datetime.now(UTC)
    month = datetime(now.year, now.month, 1, tzinfo=UTC)
    row = MonthlyUse.objects.filter(month=month.date())

    def take() -> int:
        return row.filter(conversations__lt=limit).update(conversations=F("conversations") + 1)

    if not take():
        first = {"conversations": lambda: started_since(month)}
        MonthlyUse.objects.get_or_create(month=month.date(), defaults=first)
        if not take():
            renewal = (month + timedelta(days=31)).replace(day=1)
            refusal = QuotaExceeded(
                f"This month's {limit:,} conversations are used up. New ones can start on {renewal:%Y-%m-%d}."
            )
            refusal.retry_after = int((renewal - now).total_seconds()) + 1
            raise refusal
    try:
        yield
    except Problem as problem:
        # If the database was away, the conversation may exist after all.
        if not isinstance(problem, Unavailable):
            row.update(conversations=F("conversations") - 1)
        raise
