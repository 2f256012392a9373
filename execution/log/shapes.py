"""What staff are shown of the log: one shape for each type of event."""

import operator
from datetime import datetime
from functools import reduce
from typing import Any, Literal

from pydantic import BaseModel, Field, RootModel, create_model

from execution.core.vocabulary import Event
from execution.kinds import MACHINES


class Logged(BaseModel, defer_build=True):
    version: int = Field(description="1, 2, 3 and so on, within its stream.")
    at: datetime
    actor: str


def _logged(event: type[Event]) -> type[Logged]:
    name: Any = Literal[event.type]
    fields: dict[str, Any] = {"type": (name, ...), "data": (event, ...)}
    return create_model(f"{event.__name__}Event", __base__=Logged, **fields)


_events = dict.fromkeys(event for machine in MACHINES.values() for event in machine.event_types.values())


class LoggedEvent(RootModel[Any], defer_build=True):
    """An event of a conversation, a plan or a project."""

    root: reduce(operator.or_, map(_logged, _events))  # type: ignore[valid-type]
