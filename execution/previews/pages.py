"""Starts the conversations in which staff try their own agents, and keeps a good plan as a storyline."""

from dataclasses import replace
from itertools import count
from uuid import UUID, uuid4

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.text import slugify

from execution.conversations.actions import opening_storylines, plan_start, start_conversation
from execution.conversations.commands import StartConversation, StartPlan
from execution.log.reading import load
from execution.models import Stream
from execution.plans.machine import PLAN
from execution.plans.state import Plan
from execution.rest import runtime_of
from planning.agents.lookup import find_agent
from planning.editing.storyline_pages import ONE, posted_draft
from planning.editing.storylines import guide_row, save_draft, standings
from planning.storylines import StorylineDraft
from tenants.access.callers import issue_token
from tenants.access.standing import Issuer
from tenants.models import Preview
from tenants.problems import WrongStage
from tenants.sites.admin import admin_site
from tenants.sites.visits import EDITORS, visit_of


@admin_site.page("agents/<slug:slug>/preview/", "agent_preview", post=EDITORS)
def preview_agent(request: HttpRequest, slug: str) -> HttpResponse:
    if (agent := find_agent(slug)).kind == "notebook":
        raise WrongStage("A notebook agent works in a project. Try it in the workspace.")
    return _preview(request, slug, opening_storylines(agent, actor=visit_of(request).actor))


@admin_site.page(f"{ONE}preview/", "storyline_preview", post=EDITORS)
def preview_storyline(request: HttpRequest, agent: str, slug: str) -> HttpResponse:
    """Walks the storyline as it stands in the editor, saved or not."""
    spec = find_agent(guide_row(agent).slug)
    start = plan_start(posted_draft(request, slug).graph(spec), spec, actor=visit_of(request).actor)
    return _preview(request, agent, [replace(start, storyline=f"{slug}@draft")])


@admin_site.page("plans/<uuid:id>/storyline/", "storyline_from_plan", post=EDITORS)
def storyline_from_plan(request: HttpRequest, id: UUID) -> HttpResponse:
    plan = load(PLAN, str(get_object_or_404(Stream, id=id, kind="plan").id)).state
    if not can_become_storyline(plan):
        raise WrongStage("Only a generated guided plan that was completed can become a storyline.")
    agent = plan.brief.agent.slug
    taken = {each.slug for each in standings(guide_row(agent))}
    name = slugify(plan.title)[:56].strip("-_") or "storyline"
    slug = next(each for each in (name if n == 1 else f"{name}-{n}" for n in count(1)) if each not in taken)
    steps = [run.step.model_dump(mode="json") for run in plan.runs.values()]
    save_draft(
        agent,
        StorylineDraft(slug=slug, title=plan.title, steps=steps),
        replacing="",
        actor=visit_of(request).actor,
    )
    messages.info(
        request,
        "A model wrote this for one person. Take out what is particular to them, and say when it starts.",
    )
    return redirect("admin:storyline", agent, slug)


def can_become_storyline(plan: Plan) -> bool:
    return plan.guided and plan.stage == "complete" and not plan.brief.storyline


def _preview(request: HttpRequest, agent: str, storylines: list[StartPlan]) -> HttpResponse:
    visit, runtime = visit_of(request), runtime_of(request)
    start = StartConversation(agent, None, None, {}, None, actor=visit.actor)
    # Marked first, so that no call of its is ever seen as billable.
    id = str(Preview.objects.create(conversation=uuid4()).conversation)
    runtime.wait_for(start_conversation(runtime.journal, start, *storylines, id=id))
    return JsonResponse(
        {"id": id, "token": issue_token(Issuer.of_person(visit.tenant.id, visit.person), conversation=id)}
    )
