"""Why an answer could not be read as a value."""

from typing import Literal

from planning.checklists.items import Value

Doubt = Literal[
    "empty",
    "not_a_date",
    "ambiguous_date",
    "incomplete_date",
    "not_a_number",
    "ambiguous_number",
    "not_an_email",
    "not_an_option",
]


class Unclear(Exception):
    """The user has to be asked again, and `readings` are the rival values to offer, if there are any."""

    def __init__(self, doubt: Doubt, readings: tuple[Value, ...] = ()) -> None:
        super().__init__(doubt, readings)
        self.doubt: Doubt = doubt
        self.readings = readings
