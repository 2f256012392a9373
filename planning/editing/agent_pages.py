"""The admin site's pages for agents: the list, the editor, and the versions."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.middleware.csrf import get_token
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse

from planning.agents.budget import worst_case
from planning.agents.config import AgentConfig
from planning.agents.settings import Settings
from planning.agents.spec import AgentSpec
from planning.editing.agents import agent_row, save_agent, saved_agent
from planning.editing.choices import model_choices
from planning.editing.island import show_editor
from planning.editing.shapes import AgentPage, Control
from planning.editing.storylines import standings, storyline_row
from planning.editing.versions import Numbers, show_version, show_versions
from planning.models import Agent, AgentVersion
from tenants.models import Assignment
from tenants.problems import Invalid, parse, read_json
from tenants.sites.admin import admin_site
from tenants.sites.site import Link
from tenants.sites.visits import EDITORS, READERS, visit_of

KINDS = {
    "team": "Plans a request, and has its members carry the plan out.",
    "guide": "Answers from your knowledge, and walks people through procedures.",
    "notebook": "Drafts an analysis for review, and builds it into a notebook.",
}
NEEDED = {
    "team": ("chat", "quick", "planning"),
    "guide": ("chat", "quick"),
    "notebook": ("chat", "quick", "planning"),
}


@admin_site.page(
    "agents/", "agents", get=READERS, post=EDITORS, link=Link(10, "Build", "Agents", "smart_toy")
)
def agents(request: HttpRequest) -> HttpResponse:
    visit, faults = visit_of(request), None
    if request.method == "POST":
        try:
            config = parse(AgentConfig, {key: request.POST.get(key, "").strip() for key in ("slug", "kind")})
            return redirect("admin:agent", save_agent(config, replacing=0, actor=visit.actor).slug)
        except Invalid as invalid:
            faults = invalid.faults
    rows = Agent.objects.order_by("slug").values_list("spec", "version")
    assigned = set(Assignment.objects.values_list("role", "agent"))
    specs = [(AgentSpec.model_validate(spec), version) for spec, version in rows]
    return admin_site.show(
        request,
        "planning/agents.html",
        "Agents",
        status=422 if faults else 200,
        agents=[
            (
                spec,
                version,
                worst_case(spec.settings) if spec.kind == "team" else None,
                [role for role in NEEDED[spec.kind] if not {(role, ""), (role, spec.slug)} & assigned],
            )
            for spec, version in specs
        ],
        kinds=KINDS,
        faults=faults,
        editable=visit.role in EDITORS,
    )


@admin_site.page("agents/<slug:slug>/", "agent", get=READERS)
def agent(request: HttpRequest, slug: str) -> HttpResponse:
    visit, row = visit_of(request), agent_row(slug)
    saved = saved_agent(row)
    described = Settings.model_json_schema()["properties"]
    page = AgentPage(
        editable=visit.role in EDITORS,
        csrf=get_token(request),
        saved=saved,
        controls={name: Control.model_validate(each) for name, each in described.items()},
        models=model_choices(),
        budget=worst_case(saved.config.settings),
        storylines=[storyline_row(each) for each in standings(row)],
    )
    return show_editor(request, slug, page)


@admin_site.page("agents/<slug:slug>/saved/", "agent_saved", get=READERS, post=EDITORS)
def agent_saved(request: HttpRequest, slug: str) -> HttpResponse:
    row = agent_row(slug)
    if request.method == "POST":
        config = parse(AgentConfig, read_json(request.body)).model_copy(update={"slug": slug})
        replacing = parse(Numbers, request.GET.dict()).replacing
        row = save_agent(config, replacing=replacing, actor=visit_of(request).actor)
    return JsonResponse(saved_agent(row).model_dump(mode="json"))


@admin_site.page("agents/<slug:slug>/budget/", "agent_budget", post=READERS)
def budget(request: HttpRequest, slug: str) -> HttpResponse:
    agent_row(slug)
    return JsonResponse(worst_case(parse(Settings, read_json(request.body))).model_dump())


@admin_site.page("agents/<slug:slug>/versions/", "agent_versions", get=READERS)
def versions(request: HttpRequest, slug: str) -> HttpResponse:
    row = agent_row(slug)
    return show_versions(
        request, AgentVersion.objects.filter(agent=row), crumbs=_crumbs(slug), current=row.version
    )


@admin_site.page("agents/<slug:slug>/versions/<int:number>/", "agent_version", get=READERS, post=EDITORS)
def version(request: HttpRequest, slug: str, number: int) -> HttpResponse:
    row = agent_row(slug)
    rows = AgentVersion.objects.filter(agent=row)
    if request.method == "POST":
        config = parse(AgentConfig, get_object_or_404(rows, version=number).config)
        replacing = parse(Numbers, request.POST.dict()).replacing
        row = save_agent(config, replacing=replacing, actor=visit_of(request).actor)
        messages.success(request, f"Version {row.version} is now what version {number} was.")
        return redirect("admin:agent", slug)
    return show_version(
        request,
        rows,
        number,
        content=_as_labelled,
        crumbs=_crumbs(slug),
        restore=None if number == row.version else "Restore this version",
        replacing=row.version,
    )


def _crumbs(slug: str) -> list[tuple[str, str]]:
    return [(slug, reverse("admin:agent", args=[slug]))]


def _as_labelled(version: AgentVersion) -> dict[str, Any]:
    """With each setting under the name that the editor gives it."""
    config, titles = version.config, {name: field.title for name, field in Settings.model_fields.items()}
    return {**config, "settings": {titles.get(name, name): each for name, each in config["settings"].items()}}
