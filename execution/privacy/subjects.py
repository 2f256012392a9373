"""Whose data an export or an erasure is about."""

from typing import NamedTuple
from uuid import UUID

from django.db.models import QuerySet
from django.utils.crypto import salted_hmac

from execution.models import Stream
from tenants.scope import current_tenant


class OneUser(NamedTuple):
    user: str

    def conversations(self) -> QuerySet[Stream]:
        return Stream.objects.filter(kind="conversation", user__gt="", user=self.user)

    @property
    def reference(self) -> str:
        """For the audit trail. A user's id is personal data, and only the server can derive this from it."""
        digest = salted_hmac("user references", f"{current_tenant()} {self.user}", algorithm="sha256")
        return f"User {digest.hexdigest()[:16]}"


class OneConversation(NamedTuple):
    id: UUID

    def conversations(self) -> QuerySet[Stream]:
        return Stream.objects.filter(kind="conversation", id=self.id)

    @property
    def reference(self) -> str:
        return f"Conversation {self.id}"


Subject = OneUser | OneConversation
