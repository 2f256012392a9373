"""The files that a user uploads in a conversation."""

from pathlib import PureWindowsPath
from uuid import UUID

from execution.models import Upload
from tenants.problems import Fault, Invalid, NotFound, TooLarge

MAX_UPLOAD_BYTES = 10 * 2**20
MAX_UPLOADS = 50


def store_upload(conversation: str, name: str, content: bytes) -> Upload:
    if not content:
        raise Invalid([Fault("empty", "", "The file is empty.")])
    if Upload.objects.filter(conversation=conversation).count() >= MAX_UPLOADS:
        raise TooLarge(f"A conversation can hold {MAX_UPLOADS} files, and this one is full.")
    # A Windows path knows both kinds of separator.
    return Upload.objects.create(
        conversation=conversation, name=PureWindowsPath(name).name or "file", content=content
    )


def find_upload(conversation: str, id: UUID) -> Upload:
    if (upload := Upload.objects.filter(conversation=conversation, id=id).first()) is None:
        raise NotFound("file")
    return upload


def name_of_upload(conversation: str, id: str) -> str | None:
    try:
        rows = Upload.objects.filter(conversation=conversation, id=UUID(id))
    except ValueError:
        return None
    return rows.values_list("name", flat=True).first()
