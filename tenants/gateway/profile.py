"""What a test call found out about an endpoint."""

from datetime import datetime

from pydantic import BaseModel


class Profile(BaseModel, frozen=True):
    """None stands for what has not been tried."""

    tested_at: datetime | None = None
    reachable: bool | None = None
    seconds: float | None = None
    schemas: bool | None = None
    temperature: bool | None = None
    probabilities: bool | None = None
    #: Why it could not be reached.
    fault: str = ""
