"""The admin site's storyline editor, and a storyline's published versions."""

from dataclasses import asdict

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.middleware.csrf import get_token
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse

from planning.editing import storylines
from planning.editing.agent_pages import Numbers, storyline_row
from planning.editing.island import show_editor
from planning.editing.shapes import SavedStoryline, StorylinePage
from planning.editing.storylines import Standing, guide_row, standing_of, storyline_faults
from planning.models import Agent, Storyline
from planning.storylines import StorylineDraft, draft_of
from tenants.problems import parse, read_json
from tenants.sites.admin import admin_site
from tenants.sites.changes import changes
from tenants.sites.paging import page_of
from tenants.sites.visits import EDITORS, READERS, visit_of

ONE = "agents/<slug:agent>/storylines/<slug:slug>/"


@admin_site.page("agents/<slug:agent>/storylines/", "storylines", post=EDITORS)
def add(request: HttpRequest, agent: str) -> HttpResponse:
    row = guide_row(agent)
    saved = storylines.save_draft(
        agent, parse(StorylineDraft, read_json(request.body)), replacing="", actor=visit_of(request).actor
    )
    return _answer(row, saved)


@admin_site.page(ONE, "storyline", get=READERS)
def storyline(request: HttpRequest, agent: str, slug: str) -> HttpResponse:
    row = guide_row(agent)
    page = StorylinePage(
        editable=visit_of(request).role in EDITORS,
        csrf=get_token(request),
        agent=agent,
        members=[member["name"] for member in row.spec["members"]],
        saved=saved_storyline(row, standing_of(row, slug)),
    )
    return show_editor(request, slug, page, crumbs=_crumbs(agent, slug)[:1])


@admin_site.page(f"{ONE}saved/", "storyline_saved", get=READERS, post=EDITORS)
def saved(request: HttpRequest, agent: str, slug: str) -> HttpResponse:
    row = guide_row(agent)
    if request.method == "POST":
        return _answer(row, storylines.save_draft(agent, posted_draft(request, slug), **_by(request)))
    return _answer(row, standing_of(row, slug))


@admin_site.page(f"{ONE}check/", "storyline_check", post=READERS)
def check(request: HttpRequest, agent: str, slug: str) -> HttpResponse:
    faults = storyline_faults(guide_row(agent), read_json(request.body))
    return JsonResponse({"faults": list(map(asdict, faults))})


@admin_site.page(f"{ONE}publish/", "storyline_publish", post=EDITORS)
def publish(request: HttpRequest, agent: str, slug: str) -> HttpResponse:
    row = guide_row(agent)
    return _answer(row, storylines.publish_draft(agent, posted_draft(request, slug), **_by(request)))


@admin_site.page(f"{ONE}withdraw/", "storyline_withdraw", post=EDITORS)
def withdraw(request: HttpRequest, agent: str, slug: str) -> HttpResponse:
    return _answer(guide_row(agent), storylines.withdraw_storyline(agent, slug, **_by(request)))


@admin_site.page(f"{ONE}discard/", "storyline_discard", post=EDITORS)
def discard(request: HttpRequest, agent: str, slug: str) -> HttpResponse:
    standing = storylines.discard_draft(agent, slug, **_by(request))
    return _answer(guide_row(agent), standing) if standing.stamp else JsonResponse(None, safe=False)


@admin_site.page(f"{ONE}versions/", "storyline_versions", get=READERS)
def versions(request: HttpRequest, agent: str, slug: str) -> HttpResponse:
    row = guide_row(agent)
    rows = Storyline.objects.filter(agent=row, slug=slug).defer("graph").order_by("-version")
    return admin_site.show(
        request,
        "planning/versions.html",
        "Versions",
        crumbs=_crumbs(agent, slug),
        page=page_of(request, rows),
        current=standing_of(row, slug).live,
    )


@admin_site.page(f"{ONE}versions/<int:number>/", "storyline_version", get=READERS, post=EDITORS)
def version(request: HttpRequest, agent: str, slug: str, number: int) -> HttpResponse:
    visit, row = visit_of(request), guide_row(agent)
    shown, standing = (
        get_object_or_404(Storyline, agent=row, slug=slug, version=number),
        standing_of(row, slug),
    )
    if request.method == "POST":
        storylines.save_draft(
            agent, draft_of(shown), replacing=request.POST.get("replacing", ""), actor=visit.actor
        )
        return redirect("admin:storyline", agent, slug)
    since = parse(Numbers, request.GET.dict()).since or number - 1
    other = Storyline.objects.filter(agent=row, slug=slug, version=since).first()
    restore = "Replace the draft with this version" if standing.draft else "Open as a draft"
    return admin_site.show(
        request,
        "planning/version.html",
        f"Version {number}",
        crumbs=[*_crumbs(agent, slug), ("Versions", reverse("admin:storyline_versions", args=[agent, slug]))],
        shown=shown,
        since=other and since,
        changes=changes(draft_of(other).model_dump() if other else {}, draft_of(shown).model_dump()),
        current=standing.live,
        restore=visit.role in EDITORS and restore,
        replacing=standing.stamp,
    )


def posted_draft(request: HttpRequest, slug: str) -> StorylineDraft:
    posted = read_json(request.body)
    return parse(StorylineDraft, {**posted, "slug": slug} if isinstance(posted, dict) else posted)


def _by(request: HttpRequest) -> dict[str, str]:
    return {"replacing": request.GET.get("replacing", ""), "actor": visit_of(request).actor}


def _crumbs(agent: str, slug: str) -> list[tuple[str, str]]:
    return [
        (agent, reverse("admin:agent", args=[agent]) + "#storylines"),
        (slug, reverse("admin:storyline", args=[agent, slug])),
    ]


def saved_storyline(row: Agent, standing: Standing) -> SavedStoryline:
    written = standing.written
    return SavedStoryline(
        **storyline_row(standing).model_dump(),
        stamp=standing.stamp,
        steps=written["steps"],
        faults=storyline_faults(row, written),
    )


def _answer(row: Agent, standing: Standing) -> HttpResponse:
    return JsonResponse(saved_storyline(row, standing).model_dump(mode="json"))
