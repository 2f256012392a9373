"""What a front end sends to start a run. Whatever else the protocol allows in it is ignored."""

from typing import Annotated, Any, Literal
from uuid import UUID

from pydantic import BaseModel, Field
from pydantic.alias_generators import to_camel

from execution.conversations.actions import NewMessage
from execution.conversations.opening import Locale
from tenants.fields import Label
from tenants.problems import Fault, Invalid, parse
from tenants.text import REFUSE_UNSTORABLE

Id = Annotated[str, Field(min_length=1, max_length=200), REFUSE_UNSTORABLE]


class Camel(BaseModel, alias_generator=to_camel, frozen=True):
    pass


class ContentPart(Camel, frozen=True):
    type: str
    text: str = ""


class ThreadMessage(Camel, frozen=True):
    id: str
    role: str
    content: str | list[ContentPart] | dict[str, Any] | None = None


class ResumeEntry(Camel, frozen=True):
    interrupt_id: Id
    status: Literal["resolved", "cancelled"]
    payload: Any = Field(None, description="As the interrupt's `responseSchema` describes it.")


class ForwardedProps(Camel, frozen=True):
    plan: bool = Field(False, description="The Plan toggle.")


class RunAgentInput(Camel, frozen=True):
    thread_id: Id
    run_id: Id
    messages: list[ThreadMessage] = Field(description="Only the last is read, if it is a user's and new.")
    resume: Annotated[list[ResumeEntry], Field(max_length=200)] | None = None
    forwarded_props: Annotated[ForwardedProps | Any, Field(union_mode="left_to_right")] = None

    def last_said(self) -> NewMessage | None:
        if not self.messages or (last := self.messages[-1]).role != "user":
            return None
        text = last.content
        if isinstance(text, list):
            if any(part.type != "text" for part in text):
                place = f"messages[{len(self.messages) - 1}].content"
                raise Invalid([Fault("bad_shape", place, "Only text is read. Upload a file for a form.")])
            text = "\n".join(part.text for part in text)
        plan = isinstance(self.forwarded_props, ForwardedProps) and self.forwarded_props.plan
        return parse(NewMessage, {"text": text, "client_id": last.id, "plan": plan})


class RunQuery(BaseModel):
    #: A Stop button only closes the connection. Left out: stop what the run itself began.
    on_close: Literal["stop", "continue"] | None = None


class ThreadQuery(RunQuery):
    """In the address, which the tenant's server writes. A page's visitor can write anything in the body."""

    user: Label | None = None
    locale: Locale | None = None
    project: UUID | None = None
