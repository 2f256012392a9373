"""The pages of one conversation, one plan, and one event with the state that it left."""

from collections import Counter
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils import timezone

from execution.catalog.searching import in_preview
from execution.catalog.updating import standing_of
from execution.conversations.uploads import find_upload
from execution.core.machine import Head
from execution.core.vocabulary import ModelCalled
from execution.kinds import MACHINES
from execution.log.reading import load
from execution.models import StoredEvent, Stream, Upload
from execution.plans.machine import PLAN
from execution.plans.state import Plan
from execution.plans.view import staff_view
from execution.previews.pages import can_become_storyline
from execution.rest import download
from execution.timeline.bars import chart_of
from execution.timeline.lines import Line, Logged, Turn, logged, tell, turns_of
from execution.timeline.plans import pretty
from execution.timeline.tellings import ROLES
from execution.watching.lists import STANDINGS
from tenants.problems import NotFound
from tenants.sites.admin import admin_site
from tenants.sites.paging import number_in
from tenants.sites.visits import ADMINS, EDITORS, READERS, visit_of

TURNS_PER_PAGE = 10
LINES_PER_PAGE = 200
PLANS_LISTED = 20


@admin_site.page("conversations/<uuid:id>/", "conversation", get=READERS)
def conversation(request: HttpRequest, id: UUID) -> HttpResponse:
    row = _find("conversation", id)
    chat = load(MACHINES[row.kind], str(id)).state
    newest = max(chat.turns - TURNS_PER_PAGE + 1, 1)
    first = number_in(request.GET.get("turn"), newest, low=1, high=newest)
    last = min(first + TURNS_PER_PAGE - 1, chat.turns)
    turns = [Turn(turn.number, _wanted(request, turn.lines)) for turn in turns_of(id, first, last)]
    plans = Stream.objects.filter(conversation=id, kind="plan", view__isnull=False).order_by("-created_at")
    return admin_site.show(
        request,
        "watching/conversation.html",
        f"Conversation {id.hex[:8]}",
        row=row,
        chat=chat,
        turns=[turn for turn in turns if turn.lines],
        first=first,
        last=last,
        earlier=max(first - TURNS_PER_PAGE, 1) if first > 1 else None,
        later=last + 1 if last < chat.turns else None,
        plans=[
            (view, STANDINGS[standing_of(view)])
            for view in plans.values_list("view", flat=True)[:PLANS_LISTED]
            if view
        ],
        files=Upload.objects.filter(conversation=id).order_by("name").values("id", "name"),
        is_admin=visit_of(request).role in ADMINS,
        is_editor=visit_of(request).role in EDITORS,
    )


@admin_site.page("conversations/<uuid:id>/files/<uuid:file>/", "conversation_file", get=EDITORS)
def conversation_file(request: HttpRequest, id: UUID, file: UUID) -> FileResponse:
    upload = find_upload(str(id), file)
    return download(upload.name, bytes(upload.content))


@admin_site.page("plans/<uuid:id>/", "plan", get=READERS)
def plan(request: HttpRequest, id: UUID) -> HttpResponse:
    row = _find("plan", id)
    events = _events(row, StoredEvent.objects.filter(stream=id))
    head: Head[Plan] = _replayed(row, events)
    state, brief = head.state, head.state.brief
    turn = f"{reverse('admin:conversation', args=[row.conversation])}?turn={brief.turn}#turn-{brief.turn}"
    if state.direct:
        return redirect(turn)
    lines = _wanted(request, tell(events, conversation=row.conversation))
    start = number_in(request.GET.get("from"), 0, low=0, high=len(lines) - 1)
    view = staff_view(state, head.id, head.version)
    return admin_site.show(
        request,
        "watching/plan.html",
        state.title or "Plan",
        row=row,
        plan=state,
        view=view,
        standing=STANDINGS[standing_of(view)],
        turn_address=turn,
        chart=chart_of(events, now=timezone.now()),
        models=_models(events),
        lines=lines[start : start + LINES_PER_PAGE],
        earlier=str(max(start - LINES_PER_PAGE, 0)) if start else None,
        later=start + LINES_PER_PAGE if start + LINES_PER_PAGE < len(lines) else None,
        may_copy=can_become_storyline(state) and visit_of(request).role in EDITORS,
    )


@admin_site.page("conversations/<uuid:id>/events/<int:version>/", "conversation_event", get=READERS)
def conversation_event(request: HttpRequest, id: UUID, version: int) -> HttpResponse:
    return _event(request, _find("conversation", id), version)


@admin_site.page("plans/<uuid:id>/events/<int:version>/", "plan_event", get=READERS)
def plan_event(request: HttpRequest, id: UUID, version: int) -> HttpResponse:
    return _event(request, _find("plan", id), version)


def _event(request: HttpRequest, row: Stream, version: int) -> HttpResponse:
    if not 1 <= version <= row.version:
        raise NotFound("event")
    events = _events(row, StoredEvent.objects.filter(stream=row.id, version__lte=version))
    state, of_plan = _replayed(row, events).state, row.kind == PLAN.kind
    # Only a plan's sentences refer to earlier events.
    line = tell(events if of_plan else events[-1:], conversation=row.conversation)[-1]
    name = (state.title or "Plan") if of_plan else f"Conversation {row.id.hex[:8]}"
    return admin_site.show(
        request,
        "watching/event.html",
        f"Event {version} of {row.version}",
        crumbs=[(name, reverse(f"admin:{row.kind}", args=[row.id]))],
        row=row,
        line=line,
        data=pretty(line.logged.data),
        state=state,
        view=staff_view(state, str(row.id), version) if of_plan else None,
        address=f"admin:{row.kind}_event",
    )


def _find(kind: str, id: UUID) -> Stream:
    row = Stream.objects.filter(id=id, kind=kind).defer("state").annotate(preview=in_preview()).first()
    if row is None:
        raise NotFound(kind)
    return row


def _events(row: Stream, rows: QuerySet[StoredEvent]) -> list[Logged]:
    if not (events := logged(rows, conversation=row.conversation)):
        raise NotFound(row.kind)
    return events


def _replayed(row: Stream, events: list[Logged]) -> Head[Any]:
    return Head(MACHINES[row.kind], str(row.id)).after(each.event for each in events if each.event)


def _wanted(request: HttpRequest, lines: list[Line]) -> list[Line]:
    return lines if request.GET.get("all") else [line for line in lines if not line.told.routine]


def _models(events: list[Logged]) -> list[dict[str, object]]:
    calls: Counter[tuple[str, str, str]] = Counter()
    tokens = calls.copy()
    for each in events:
        if isinstance(call := each.event, ModelCalled):
            key = (ROLES.get(call.role, call.role), call.model, call.region)
            calls[key] += 1
            tokens[key] += call.input_tokens + call.output_tokens
    return [
        {"role": key[0], "model": key[1], "region": key[2], "calls": count, "tokens": tokens[key]}
        for key, count in calls.items()
    ]
