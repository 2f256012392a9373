"""The pages that list and compare versions, of an agent or of a storyline."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from pydantic import BaseModel

from planning.models import Version
from tenants.problems import parse
from tenants.sites.admin import admin_site
from tenants.sites.changes import changes
from tenants.sites.paging import page_of
from tenants.sites.visits import EDITORS, visit_of

Row = TypeVar("Row", bound=Version)
Crumbs = Sequence[tuple[str, str]]


class Numbers(BaseModel):
    replacing: int = 0
    since: int | None = None


def show_versions(
    request: HttpRequest, rows: QuerySet[Row], *, crumbs: Crumbs, current: int | None
) -> HttpResponse:
    page = page_of(request, rows.only("version", "at", "actor").order_by("-version"))
    return admin_site.show(
        request, "planning/versions.html", "Versions", crumbs=crumbs, page=page, current=current
    )


def show_version(
    request: HttpRequest,
    rows: QuerySet[Row],
    number: int,
    *,
    content: Callable[[Row], object],
    crumbs: Crumbs,
    restore: str | None,
    replacing: int | str,
) -> HttpResponse:
    """`restore` labels the button that posts `replacing` back to the same address."""
    shown = get_object_or_404(rows, version=number)
    other = rows.filter(version=parse(Numbers, request.GET.dict()).since or number - 1).first()
    return admin_site.show(
        request,
        "planning/version.html",
        f"Version {number}",
        crumbs=[*crumbs, ("Versions", "../")],
        shown=shown,
        since=other and other.version,
        changes=changes(content(other) if other else {}, content(shown)),
        restore=visit_of(request).role in EDITORS and restore,
        replacing=replacing,
    )
