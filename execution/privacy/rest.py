"""The REST calls for export, erasure and the retention period."""

from typing import Any
from uuid import UUID

from django.http import FileResponse
from drf_spectacular.types import OpenApiTypes
from pydantic import BaseModel, Field
from rest_framework.request import Request
from rest_framework.response import Response

from execution.access import find_stream
from execution.privacy.erasure import Receipt, erase
from execution.privacy.export import export
from execution.privacy.retention import MAX_DAYS, retention_days, set_retention
from execution.privacy.subjects import OneConversation, OneUser, Subject
from execution.rest import LogView
from tenants.access.callers import ADMIN
from tenants.fields import Closed, Label
from tenants.problems import parse
from tenants.rest.base import documented


class NamedUser(Closed):
    user: Label


class Period(BaseModel):
    days: int | None


class NewPeriod(Closed):
    days: int | None = Field(ge=1, le=MAX_DAYS, strict=True, description="Null keeps them for ever.")
    confirm: bool = Field(False, strict=True, description="Needed if a shorter period erases anything now.")


class AboutSubject(LogView):
    roles = {"POST": ADMIN}

    def locate(self, **ids: Any) -> None:
        if "id" in ids:
            find_stream(self.caller, "conversation", str(ids["id"]))

    def named_user(self) -> OneUser:
        """In the body, so that no proxy's log keeps the id of someone who asked to be forgotten."""
        return OneUser(parse(NamedUser, self.body()).user)

    def erased(self, subject: Subject) -> Response:
        receipt = self.runtime.wait_for(erase(self.runtime.journal, subject, actor=self.caller.actor))
        return Response(receipt.model_dump())


class ExportUser(AboutSubject):
    @documented("export_user", OpenApiTypes.BINARY, request=NamedUser)
    def post(self, request: Request) -> FileResponse:
        """A ZIP archive of all the user's conversations."""
        return export(self.named_user(), actor=self.caller.actor)


class ExportConversation(AboutSubject):
    @documented("export_conversation", OpenApiTypes.BINARY)
    def post(self, request: Request, id: UUID) -> FileResponse:
        """A ZIP archive."""
        return export(OneConversation(id), actor=self.caller.actor)


class EraseUser(AboutSubject):
    @documented("erase_user", Receipt, request=NamedUser)
    def post(self, request: Request) -> Response:
        return self.erased(self.named_user())


class EraseConversation(AboutSubject):
    @documented("erase_conversation", Receipt)
    def post(self, request: Request, id: UUID) -> Response:
        return self.erased(OneConversation(id))


class Retention(LogView):
    roles = {"GET": ADMIN, "PUT": ADMIN}

    @documented("get_retention", Period)
    def get(self, request: Request) -> Response:
        return Response({"days": retention_days()})

    @documented("set_retention", Period, request=NewPeriod)
    def put(self, request: Request) -> Response:
        """Answers 409, with the number of conversations that would go, until that is confirmed."""
        period = parse(NewPeriod, self.body())
        set_retention(period.days, confirmed=period.confirm, actor=self.caller.actor)
        return Response({"days": period.days})
