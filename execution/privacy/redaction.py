"""Takes an erased person's name and words out of a project, which others share and which stays."""

from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from django.db.models import Q

from execution.log.rewriting import lock_streams, replace_events
from execution.models import StoredEvent
from execution.projects.events import JobQueued
from execution.reviews.events import NoteSet, Resumed, VerdictGiven
from execution.wording import say

ERASED = "(erased)"
MANDATES = (VerdictGiven.type, Resumed.type)


@dataclass
class Traces:
    #: Set if all that is this user's is to go, and not only some of their conversations.
    user: str | None
    streams: set[str] = field(default_factory=set)
    #: The users of the erased conversations.
    names: set[str] = field(default_factory=set)


def redact_project(project: UUID, traces: Traces) -> None:
    own_actor = f"person:{traces.user}"[:200] if traces.user else None
    # By plan, the texts of the verdicts that are redacted.
    wishes: dict[str, list[str]] = {}
    # Plans come first, since a project's job repeats their verdicts.
    for stream in [*lock_streams(project=project, kind="plan"), *lock_streams(id=project)]:
        telling = Q(type__in=(*MANDATES, JobQueued.type)) | Q(actor=own_actor)
        changed, notes = [], list[str]()
        for event in StoredEvent.objects.filter(telling, stream=stream).order_by("version"):
            before, data = (event.actor, deepcopy(event.data)), event.data
            if event.type in MANDATES and (
                data["conversation"] in traces.streams or data["by"] == traces.user
            ):
                wishes.setdefault(str(stream.id), []).append(data.get("text", ""))
                data.update(by=say(None, "someone"), **({"text": ERASED} if data.get("text") else {}))
            elif event.type == NoteSet.type:
                notes.append(data["text"])
                data["text"] = ""
            elif data.get("text") and event.type == VerdictGiven.type:
                # Someone else's verdict quotes the notes that were on the plan.
                said, data["text"] = data["text"], _without(notes, data["text"])
                if said != data["text"]:
                    wishes.setdefault(str(stream.id), []).append(said)
            elif event.type == JobQueued.type:
                _redact_job(data, traces, wishes)
            if event.actor == own_actor:
                event.actor = f"person:{say(None, 'someone')}"
            if (event.actor, data) != before:
                changed.append(event)
        if changed:
            replace_events(stream, changed)


def _redact_job(job: dict[str, Any], traces: Traces, wishes: dict[str, list[str]]) -> None:
    order = job["commission"]
    touched = order is not None and (order["plan"] in traces.streams or order["plan"] in wishes)
    if job["by"] == traces.user or (touched and job["by"] in traces.names):
        job["by"] = say(None, "someone")
    if touched and order["plan"] in traces.streams:
        order["request"] = ERASED
        order["steps"] = [
            {"id": step["id"], "needs": step["needs"], "title": ERASED, "sketch": "pass"}
            for step in order["steps"]
        ]
    elif touched:
        for wish in filter(None, wishes[order["plan"]]):
            order["request"] = order["request"].replace(f"\n{wish}", f"\n{ERASED}")


def _without(notes: list[str], text: str) -> str:
    for note in filter(None, notes):
        text = text.replace(f": {note}", f": {ERASED}")
    return text
