"""How far people get: with offers, and through guided plans. Previews are left out."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import NamedTuple

from django.db.models import Case, Count, Q, Value, When
from django.utils import timezone

from execution.catalog.searching import not_in_preview, start_of
from execution.catalog.usage import DAY, days_between
from execution.models import Entry, Offer

#: A guided plan that has stood still for this long counts as left.
GONE_AFTER = timedelta(hours=24)


class Offers(NamedTuple):
    """The offers made on a day, and what has become of them since."""

    day: date
    made: int = 0
    accepted: int = 0
    completed: int = 0


@dataclass
class Funnel:
    agent: str
    #: Empty for generated plans.
    storyline: str
    started: int = 0
    completed: int = 0
    under_way: int = 0
    #: By the step's number and title. Number 0 is before any step.
    left: Counter[tuple[int, str]] = field(default_factory=Counter)


def offers_by_day(first: date, last: date, *, agent: str = "") -> list[Offers]:
    offers = Offer.objects.filter(not_in_preview(), _of(agent), day__range=(first, last))
    rows = offers.values_list("day").annotate(
        made=Count("*"), accepted=Count("plan"), done=Count("id", filter=Q(completed=True))
    )
    found = {row[0]: Offers(*row) for row in rows}
    return [found.get(day, Offers(day)) for day in days_between(first, last)]


def funnels(first: date, last: date, *, agent: str = "") -> list[Funnel]:
    """For the guided plans that started on these days, the most used first."""
    plans = Entry.objects.filter(
        not_in_preview(),
        _of(agent),
        plan_kind="guided",
        started_at__gte=start_of(first),
        started_at__lt=start_of(last + DAY),
    ).annotate(
        fate=Case(
            When(standing__in=("complete", "incomplete"), then=Value("completed")),
            When(standing="running", active_at__gt=timezone.now() - GONE_AFTER, then=Value("under_way")),
            default=Value("left"),
        ),
        # No two generated plans have the same steps, so only their numbers can be compared.
        place=Case(When(storyline="", then=Value("")), default="step"),
    )
    found: dict[tuple[str, str], Funnel] = {}
    rows = plans.values_list("agent", "storyline", "fate", "position", "place").annotate(count=Count("*"))
    for slug, storyline, fate, position, step, count in rows:
        funnel = found.setdefault((slug, storyline), Funnel(slug, storyline))
        funnel.started += count
        if fate == "left":
            funnel.left[position, step] += count
        elif fate == "completed":
            funnel.completed += count
        else:
            funnel.under_way += count
    return sorted(found.values(), key=lambda funnel: (-funnel.started, funnel.agent, funnel.storyline))


def _of(agent: str) -> Q:
    return Q(agent=agent) if agent else Q()
