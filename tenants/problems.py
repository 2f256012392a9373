"""Refusals with a stable code, which REST, the socket and the commands all report alike."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import ClassVar, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from tenants.text import storable

Model = TypeVar("Model", bound=BaseModel)
Path = tuple[str | int, ...]

MAX_FAULTS = 100
PLAIN_WORDS = {
    "missing": "This is required",
    "extra_forbidden": "This key is not known",
    "model_type": "This should be an object with named keys",
    "dict_type": "This should be an object with named keys",
    "tuple_type": "This should be a list",
    "list_type": "This should be a list",
    "string_unicode": "This holds a lone surrogate, which is not text. Remove it",
}


@dataclass(frozen=True)
class Fault:
    code: str
    place: str
    detail: str

    def __str__(self) -> str:
        return f"{self.place}: {self.detail}" if self.place else self.detail


def place_of(path: Iterable[str | int]) -> str:
    parts = (
        f"[{part}]" if isinstance(part, int) else f".{storable(part[:80])}"
        for part in path
        if part != "[key]"
    )
    return "".join(parts).removeprefix(".")


def shape_faults(
    error: ValidationError, under: Path = (), *, of: type[BaseModel] | None = None
) -> list[Fault]:
    found = error.errors()[:MAX_FAULTS]
    return [
        Fault("bad_shape", place_of((*under, *each["loc"])), f"{_in_plain_words(each)}.{_hint(each, of)}")
        for each in found
        # Pydantic counts only a list's sound items, and so calls it too short as well.
        if not (each["type"] == "too_short" and len(each["input"]) >= each["ctx"]["min_length"])
    ]


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence to add to a fault, or nothing."""
    close = get_close_matches(word[:80].lower(), sorted(known), 1, 0.7)
    return f' Did you mean "{close[0]}"?' if close else ""


def _hint(error: ErrorDetails, model: type[BaseModel] | None) -> str:
    if error["type"] != "extra_forbidden":
        return ""
    *path, key = error["loc"]
    fields = _fields_in(model)
    for part in path:
        if part in fields:
            fields = _fields_in(fields[part])
    # The commonest slip in YAML is a key at the wrong depth.
    parent = next((name for name, inner in fields.items() if key in _fields_in(inner)), None)
    nested = f' It belongs under "{parent}".' if parent else ""
    return suggestion(str(key), fields) or nested


def _fields_in(annotation: object) -> dict[str, object]:
    """Those of every model that a type mentions."""
    if arguments := get_args(annotation):
        return {name: inner for each in arguments for name, inner in _fields_in(each).items()}
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return {name: field.annotation for name, field in annotation.model_fields.items()}
    return {}


def _in_plain_words(error: ErrorDetails) -> str:
    limits = error.get("ctx", {})
    if limits.get("min_length") == 1:
        return "This cannot be empty"
    if error["type"] in ("too_long", "string_too_long"):
        unit = "items" if error["type"] == "too_long" else "characters"
        return f"This can have at most {limits['max_length']:,} {unit}"
    return PLAIN_WORDS.get(error["type"], error["msg"].removeprefix("Value error, "))


class Problem(Exception):
    status: ClassVar[int]
    code: ClassVar[str]
    faults: Sequence[Fault] = ()
    #: Seconds until trying again may help, where that is known.
    retry_after: int | None = None


class Malformed(Problem):
    status, code = 400, "malformed"


class Unauthenticated(Problem):
    status, code = 401, "unauthenticated"


class Forbidden(Problem):
    status, code = 403, "forbidden"


class NotFound(Problem):
    """Says the same of what does not exist and of what is someone else's."""

    status, code = 404, "not_found"

    def __init__(self, thing: str) -> None:
        super().__init__(f"There is no such {thing}.")


class WrongStage(Problem):
    status, code = 409, "wrong_stage"


class StaleRevision(Problem):
    status, code = 409, "stale_revision"


class TooLarge(Problem):
    status, code = 413, "too_large"


class Invalid(Problem):
    status, code = 422, "invalid"

    def __init__(self, faults: Sequence[Fault]) -> None:
        self.faults = faults[:MAX_FAULTS]
        super().__init__("\n".join(map(str, self.faults)))


class TooFast(Problem):
    status, code = 429, "too_fast"


class Unavailable(Problem):
    status, code = 503, "unavailable"


def parse(model: type[Model], data: object) -> Model:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        raise Invalid(shape_faults(error, of=model)) from None


def read_json(text: bytes | str) -> object:
    try:
        return json.loads(text)
    except RecursionError:
        raise Malformed("This JSON is nested too deeply.") from None
    except ValueError as error:
        raise Malformed(f"This is not valid JSON: {error}.") from None
