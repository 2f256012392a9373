"""The assignment grid: tenants against model roles, saved all or nothing."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize

from tenants.console.editing import ROLES, label_of
from tenants.models import Assignment, Endpoint, Tenant
from tenants.problems import Fault, Invalid, parse
from tenants.provisioning.rules import keeping_rules, objection
from tenants.provisioning.saving import models_of, save_tenant
from tenants.provisioning.spec import TenantSpec
from tenants.sites.operator import operator_site
from tenants.sites.paging import searched
from tenants.sites.site import Link
from tenants.sites.visits import OPERATORS, visit_of


class Edit(NamedTuple):
    was: str
    wanted: str


class Cell(NamedTuple):
    name: str
    title: str
    stored: str
    shown: str
    refused: bool


#: By tenant's slug, then by role. Endpoints go by name, and "" is none.
Edits = dict[str, dict[str, Edit]]


@operator_site.page(
    "assignments/", "grid", get=OPERATORS, post=OPERATORS, link=Link(12, "Platform", "Assignments", "grid_on")
)
def grid(request: HttpRequest) -> HttpResponse:
    edits, faults = _edits(request.POST), list[Fault]()
    if request.method == "POST":
        try:
            _save(edits, actor=visit_of(request).actor)
        except Invalid as invalid:
            faults += invalid.faults
        else:
            count = sum(map(len, edits.values()))
            saved = f"{count} assignment{pluralize(count)} changed, from the next model call on."
            messages.success(request, saved if count else "Nothing was changed.")
            return redirect(request.get_full_path())
    page = searched(request, Tenant.objects.all(), "slug")
    endpoints = list(Endpoint.objects.order_by("name"))
    return operator_site.show(
        request,
        "console/grid.html",
        "Assignments",
        page=page,
        roles=ROLES,
        faults=faults,
        endpoints=[(each.name, label_of(each)) for each in endpoints],
        rows=list(_rows(list(page), endpoints, edits, {fault.place for fault in faults})),
    )


def _edits(form: QueryDict) -> Edits:
    """Only the cells that were touched, so that a colleague's edit of another one stands."""
    ticked, bulk_role, edits = form.getlist("tenants"), form.get("bulk_role"), Edits()
    for slug in form.getlist("rows"):
        for role in ROLES:
            was = form.get(f"was.{slug}.{role}", "")
            wanted = form.get(f"{slug}.{role}", was)
            if slug in ticked and bulk_role in (role, "all") and form.get("bulk_endpoint"):
                wanted = form.get("bulk_endpoint", "").removeprefix("to:")
            if wanted != was:
                edits.setdefault(slug, {})[role] = Edit(was, wanted)
    return edits


def _save(edits: Edits, *, actor: str) -> None:
    with keeping_rules():
        for slug, cells in edits.items():
            if (tenant := Tenant.objects.filter(slug=parse(TenantSpec, {"slug": slug}).slug).first()) is None:
                raise Invalid([Fault("unknown_tenant", "", f'There is no tenant "{slug}".')])
            models = models_of(tenant)
            for role, edit in cells.items():
                if (stored := models.pop(role, "")) not in edit:
                    detail = (
                        f"Someone has just changed this to {stored or 'none'}. Save again to replace that."
                    )
                    raise Invalid([Fault("stale", _place(slug, role), detail)])
                if edit.wanted:
                    models[role] = edit.wanted
            save_tenant(parse(TenantSpec, {"slug": slug, "models": models}), actor=actor)


def _rows(
    tenants: list[Tenant], endpoints: list[Endpoint], edits: Edits, refused: set[str]
) -> Iterator[Mapping[str, object]]:
    stored: dict[tuple[int, str], str] = defaultdict(str)
    assignments = Assignment.objects.filter(tenant__in=tenants, agent="")
    for id, role, name in assignments.values_list("tenant", "role", "endpoint__name"):
        stored[id, role] = name
    for tenant in tenants:
        cells, edited = [], edits.get(tenant.slug, {})
        for role, title in ROLES.items():
            now = stored[tenant.id, role]
            shown = edited[role].wanted if role in edited else now
            cells.append(
                Cell(f"{tenant.slug}.{role}", title, now, shown, _place(tenant.slug, role) in refused)
            )
        # What was refused stays on show, beside the reason.
        kept = {cell.shown for cell in cells}
        offered = [each for each in endpoints if each.name in kept or not objection(tenant, each)]
        yield {"tenant": tenant, "cells": cells, "options": [(each.name, label_of(each)) for each in offered]}


def _place(slug: str, role: str) -> str:
    return f"tenant {slug}, models.{role}"
