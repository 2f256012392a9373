"""The page of a list that an address asks for. `sites/pages.html` renders the way to the others."""

from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest

from tenants.text import storable

PER_PAGE = 50


def page_of(request: HttpRequest, rows: QuerySet[Any]) -> Page[Any]:
    return Paginator(rows, PER_PAGE).get_page(request.GET.get("page"))


def searched(request: HttpRequest, rows: QuerySet[Any], field: str) -> Page[Any]:
    """Only the rows whose `field` holds what was searched for, in its order."""
    text = storable(request.GET.get("q", "").strip()[:254])
    return page_of(request, rows.filter(**{f"{field}__icontains": text}).order_by(field))


def number_in(text: str | None, default: int, *, low: int, high: int) -> int:
    """For a list that is no query. The nearest page is a better answer than an error."""
    number = int(text) if text and text.isascii() and text.isdigit() and len(text) < 12 else default
    return max(min(number, high), low)
