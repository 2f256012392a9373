"""The one way in which lists are paged: `?after=` and `?limit=` give `results` and `next_after`.

A cursor names the last row seen, so rows that come or go meanwhile make no other repeat or go missing.
"""

from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime
from typing import Annotated, Any, Generic, TypeVar
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db.models import Q, QuerySet
from drf_spectacular.utils import OpenApiParameter
from pydantic import BaseModel, Field
from rest_framework.request import Request
from rest_framework.response import Response

from tenants.problems import Fault, Invalid, parse
from tenants.text import REFUSE_UNSTORABLE

Item = TypeVar("Item")

USUAL, MOST = 100, 1000
SEPARATOR = "~"
PAGING = [
    OpenApiParameter("after", str, description="The `next_after` of the page before."),
    OpenApiParameter("limit", int, description=f"How many results, from 1 to {MOST:,}."),
]


class Page(BaseModel, Generic[Item], defer_build=True):
    results: list[Item]
    next_after: str | None = Field(description="Send it as `after` for the next page. Null on the last.")


class _Wanted(BaseModel):
    after: Annotated[str, Field(max_length=500), REFUSE_UNSTORABLE] = ""
    limit: int | None = Field(None, ge=1, le=MOST)


def page_of_rows(
    request: Request,
    rows: QuerySet[Any],
    *order: str,
    show: Callable[[list[Any]], Iterable[object]],
    usual: int = USUAL,
) -> Response:
    """The columns in `order` must tell all rows apart. `show` is given the page's rows at once."""
    wanted = parse(_Wanted, request.query_params.dict())
    limit = wanted.limit or usual
    try:
        later = rows.filter(_past(order, wanted.after)) if wanted.after else rows
    except (ValueError, ValidationError):
        raise Invalid([Fault("bad_shape", "after", "This is not a `next_after` of this list.")]) from None
    found = list(later.order_by(*order)[: limit + 1])
    last = [getattr(found[limit - 1], name.lstrip("-")) for name in order] if found[limit:] else None
    return Response({"results": list(show(found[:limit])), "next_after": last and cursor(*last)})


def page_of_items(
    request: Request, items: Iterable[Item], key: Callable[[Item], str], show: Callable[[Item], object]
) -> Response:
    """For a short list that no query gives. It is sorted by `key`, which is also its cursor."""
    wanted = parse(_Wanted, request.query_params.dict())
    later, limit = (
        sorted((item for item in items if key(item) > wanted.after), key=key),
        wanted.limit or USUAL,
    )
    last = key(later[limit - 1]) if later[limit:] else None
    return Response({"results": list(map(show, later[:limit])), "next_after": last})


def cursor(*values: str | int | UUID | datetime) -> str:
    # With no "+", so that a time survives being pasted into an address.
    return SEPARATOR.join(
        f"{value.astimezone(UTC):%Y-%m-%dT%H:%M:%S.%fZ}" if isinstance(value, datetime) else str(value)
        for value in values
    )


def _past(order: Sequence[str], after: str) -> Q:
    past, tied = Q(), Q()
    for name, value in zip(order, after.split(SEPARATOR, len(order) - 1), strict=True):
        column = name.lstrip("-")
        if column.endswith("_at") and not (value.startswith("2") and value.endswith("Z")):
            raise ValueError(value)
        past |= tied & Q(**{f"{column}__{'gt' if name == column else 'lt'}": value})
        tied &= Q(**{column: value})
    return past
