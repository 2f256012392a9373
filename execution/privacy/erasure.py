"""Erases conversations with their plans, files, catalog entries and webhook deliveries, all or nothing.

Billing rows and the marks of previews stay. They hold a conversation's random id, which then leads nowhere.
"""

from collections.abc import Callable, Sequence
from uuid import UUID

from django.db import connection
from django.db.models import Exists, OuterRef
from pydantic import BaseModel

from execution.catalog.locking import catalog_locked
from execution.core.orders import Order
from execution.log.journal import Journal
from execution.log.rewriting import lock_streams, remove_streams
from execution.models import Bookmark, Delivery, Entry, Mention, Offer, Stream, Upload
from execution.privacy.redaction import Traces, redact_project
from execution.privacy.subjects import OneUser, Subject
from execution.projects.commands import DropCommission
from execution.projects.machine import PROJECT
from tenants.audit import audit
from tenants.threads import in_thread

IDS_PER_QUERY = 500


class Receipt(BaseModel):
    #: The subject of the entry in the audit trail.
    reference: str
    conversations: int = 0
    events: int = 0
    files: int = 0


async def erase(journal: Journal, subject: Subject, *, actor: str) -> Receipt:
    def conversations() -> list[UUID]:
        return list(subject.conversations().values_list("id", flat=True))

    user = subject.user if isinstance(subject, OneUser) else None
    return await erase_conversations(journal, conversations, subject.reference, actor=actor, user=user)


async def erase_conversations(
    journal: Journal, choose: Callable[[], list[UUID]], reference: str, *, actor: str, user: str | None = None
) -> Receipt:
    """`choose` is asked again within the transaction, and that answer counts."""
    # Any other plan's driver stops by itself once its stream is gone. A project would go on with the job.
    for project, plans in (await in_thread(_notebook_plans)(choose)).items():
        jobs = (await journal.head(PROJECT, project)).state.jobs
        if drops := [DropCommission(job.plan) for job in jobs if job.plan and job.plan in plans]:
            await journal.submit(Order(PROJECT, project, drops))
    return await in_thread(_erase)(choose, Receipt(reference=reference), actor, user)


def remove_stray_uploads() -> None:
    """A file that was on its way in while its conversation was erased."""
    Upload.objects.exclude(Exists(Stream.objects.filter(id=OuterRef("conversation")))).delete()


def _notebook_plans(choose: Callable[[], list[UUID]]) -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    for ids in _in_parts(choose()):
        plans = Stream.objects.filter(conversation__in=ids, kind="plan", project__isnull=False)
        for project, plan in plans.values_list("project", "id"):
            found.setdefault(str(project), set()).add(str(plan))
    return found


def _erase(choose: Callable[[], list[UUID]], receipt: Receipt, actor: str, user: str | None) -> Receipt:
    with catalog_locked():
        traces, projects = Traces(user=user), set[UUID]()
        for ids in _in_parts(choose()):
            # Conversations first: only a commit to one can open a plan, so none can appear afterwards.
            chats = lock_streams(id__in=ids)
            streams = [row.id for row in lock_streams(conversation__in=ids)]
            projects.update(chat.project for chat in chats if chat.project)
            traces.streams.update(map(str, streams))
            traces.names.update(chat.user for chat in chats)
            receipt.conversations += len(chats)
            receipt.files += Upload.objects.filter(conversation__in=ids).delete()[0]
            for table in (Offer, Bookmark, Delivery):
                table.objects.filter(conversation__in=ids).delete()
            for part in _in_parts(streams):
                entries = Entry.objects.filter(stream__in=part)
                Mention.objects.filter(entry__in=list(entries.values_list("id", flat=True))).delete()
                entries.delete()
                receipt.events += remove_streams(part)
        for project in sorted(projects):
            redact_project(project, traces)
        # A request that found nothing is recorded too, to show that it was carried out.
        if receipt.conversations or user:
            counts = receipt.model_dump(exclude={"reference"})
            audit(actor=actor, action="Erased", subject=receipt.reference, before=counts)
    if connection.vendor == "sqlite":
        # `secure_delete` has zeroed the rows, but the write-ahead log still has their pages as they were.
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    return receipt


def _in_parts(ids: Sequence[UUID]) -> list[Sequence[UUID]]:
    return [ids[start : start + IDS_PER_QUERY] for start in range(0, len(ids), IDS_PER_QUERY)]
