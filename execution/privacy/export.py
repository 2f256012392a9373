"""All that is kept of a user or a conversation, as a ZIP archive."""

import json
import re
from tempfile import TemporaryFile
from typing import IO, Any
from uuid import UUID
from zipfile import ZIP_DEFLATED, ZipFile

from django.core.serializers.json import DjangoJSONEncoder
from django.http import FileResponse
from django.utils import timezone

from execution.conversations.reading import MESSAGES
from execution.conversations.view import message
from execution.log.reading import view_of
from execution.models import StoredEvent, Stream, Upload
from execution.plans.events import PlanOpened
from execution.privacy.subjects import Subject
from tenants.audit import audit
from tenants.problems import NotFound


def export(subject: Subject, *, actor: str) -> FileResponse:
    ids = list(subject.conversations().order_by("created_at").values_list("id", flat=True))
    if not ids:
        raise NotFound("conversation")
    # On disk, since one conversation's files alone can be 500 MB. The response closes it.
    file: IO[bytes] = TemporaryFile()  # noqa: SIM115
    with ZipFile(file, "w", ZIP_DEFLATED) as archive:
        for id in ids:
            _add(archive, id)
    file.seek(0)
    audit(actor=actor, action="Exported", subject=subject.reference, after={"conversations": len(ids)})
    return FileResponse(file, as_attachment=True, filename=f"export-{timezone.now():%Y-%m-%d}.zip")


def _add(archive: ZipFile, id: UUID) -> None:
    streams = list(Stream.objects.filter(conversation=id).defer("state").order_by("created_at"))
    if (chat := next((row for row in streams if row.id == id), None)) is None:
        return
    logs: dict[UUID, list[dict[str, Any]]] = {row.id: [] for row in streams}
    rows = StoredEvent.objects.filter(stream__in=logs).order_by("version")
    for stream, version, type, at, data in rows.values_list("stream", "version", "type", "at", "data"):
        if type == PlanOpened.type:
            # The agent's instructions and addresses are the tenant's, and the archive is for the user.
            data["agent"] = data["agent"]["slug"]
        logs[stream].append({"version": version, "type": type, "at": at, "data": data})
    files = []
    for upload, name in Upload.objects.filter(conversation=id).order_by("name").values_list("id", "name"):
        path = f"{id}/files/{upload}-{_plain(name)}"
        for content in Upload.objects.filter(id=upload).values_list("content", flat=True):
            archive.writestr(path, bytes(content))
            files.append({"id": upload, "name": name, "path": path})
    started = logs[id][0]["data"]
    document = {
        "id": id,
        "started_at": chat.created_at,
        **{key: started[key] for key in ("agent", "user", "locale", "project")},
        "context": started["facts"],
        "messages": [
            {**message(MESSAGES[event["type"]].model_validate(event["data"])), "at": event["at"]}
            for event in logs[id]
            if event["type"] in MESSAGES
        ],
        "plans": [view_of(row) for row in streams if row.kind == "plan" and row.view],
        "files": files,
    }
    archive.writestr(f"{id}/conversation.json", _json(document))
    archive.writestr(f"{id}/events.json", _json({str(stream): events for stream, events in logs.items()}))


def _plain(name: str) -> str:
    """A name that every system can unpack."""
    return re.sub(r"[^\w.-]+", "_", name)[-50:]


def _json(value: object) -> bytes:
    return json.dumps(value, cls=DjangoJSONEncoder, indent=2, ensure_ascii=False).encode()
