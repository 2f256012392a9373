"""The admin site's storyline editor, and a storyline's published versions."""

from dataclasses import asdict

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.middleware.csrf import get_token
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse

from planning.editing import storylines
from planning.editing.island import show_editor
from planning.editing.shapes import StorylinePage
from planning.editing.storylines import Standing, guide_row, saved_storyline, standing_of, storyline_faults
from planning.editing.versions import show_version, show_versions
from planning.models import Agent, Storyline
from planning.storylines import StorylineDraft, draft_of
from tenants.problems import parse, read_json
from tenants.sites.admin import admin_site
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
    rows = Storyline.objects.filter(agent=row, slug=slug)
    return show_versions(request, rows, crumbs=_crumbs(agent, slug), current=standing_of(row, slug).live)


@admin_site.page(f"{ONE}versions/<int:number>/", "storyline_version", get=READERS, post=EDITORS)
def version(request: HttpRequest, agent: str, slug: str, number: int) -> HttpResponse:
    row = guide_row(agent)
    rows = Storyline.objects.filter(agent=row, slug=slug)
    if request.method == "POST":
        draft, replacing = (
            draft_of(get_object_or_404(rows, version=number)),
            request.POST.get("replacing", ""),
        )
        storylines.save_draft(agent, draft, replacing=replacing, actor=visit_of(request).actor)
        return redirect("admin:storyline", agent, slug)
    standing = standing_of(row, slug)
    return show_version(
        request,
        rows,
        number,
        content=lambda each: draft_of(each).model_dump(),
        crumbs=_crumbs(agent, slug),
        restore="Replace the draft with this version" if standing.draft else "Open as a draft",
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


def _answer(row: Agent, standing: Standing) -> HttpResponse:
    return JsonResponse(saved_storyline(row, standing).model_dump(mode="json"))
