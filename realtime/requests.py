"""The frames that a client sends on a websocket."""

from typing import Annotated, Literal
from uuid import UUID

from pydantic import AliasChoices, Field, TypeAdapter, ValidationError

from execution.conversations.actions import NewMessage
from execution.conversations.answering import CardAnswer
from execution.reviews.actions import NewVerdict
from tenants.fields import Closed
from tenants.problems import Invalid, shape_faults

TARGET = AliasChoices("plan", "id")


class Hello(Closed):
    type: Literal["hello"]
    token: str
    after: int = Field(0, ge=0, lt=2**31)


class SendMessage(NewMessage):
    type: Literal["message"]


class CancelRequest(Closed):
    """Names a plan, or else stops the turn under way."""

    type: Literal["cancel"]
    plan: UUID | None = Field(None, validation_alias=TARGET)


class CardRequest(CardAnswer):
    type: Literal["card"]
    card: str = Field(validation_alias=AliasChoices("card", "id"))


class ResumeRequest(Closed):
    type: Literal["resume"]
    plan: UUID = Field(validation_alias=TARGET)


class VerdictRequest(NewVerdict):
    type: Literal["verdict"]
    plan: UUID = Field(validation_alias=TARGET)


Request = SendMessage | CardRequest | CancelRequest | ResumeRequest | VerdictRequest
_requests: TypeAdapter[Request] = TypeAdapter(Annotated[Request, Field(discriminator="type")])


def parse_request(frame: object) -> Request:
    try:
        return _requests.validate_python(frame)
    except ValidationError as error:
        raise Invalid(shape_faults(error)) from None
