"""The building blocks of everything that people and models hand to us."""

import re
from collections import Counter
from collections.abc import Callable
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, PlainValidator, StringConstraints
from yarl import URL

from tenants.text import REFUSE_UNSTORABLE, refuse_unstorable


class Closed(BaseModel):
    """Immutable, and refuses a key that it does not know, since that is most often a typing error."""

    model_config = ConfigDict(frozen=True, extra="forbid")


def unique(key: str) -> Callable[[tuple[Any, ...]], tuple[Any, ...]]:
    def check(items: tuple[Any, ...]) -> tuple[Any, ...]:
        for value, count in Counter(getattr(item, key) for item in items).items():
            if count > 1:
                raise ValueError(f'The {key} "{value}" is used {count} times. Each must be different')
        return items

    return check


def _one_line(text: str) -> str:
    if len(text.splitlines()) > 1:
        raise ValueError("This must fit on one line")
    return text


def _web_address(text: str) -> str:
    url = URL(text)
    if url.scheme not in ("http", "https") or not url.host:
        raise ValueError("This should be an address that starts with http:// or https://")
    return text


def _filled(limit: int) -> StringConstraints:
    return StringConstraints(strip_whitespace=True, min_length=1, max_length=limit)


def _slug(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}", text):
        raise ValueError("This should be 1 to 64 letters (a to z), digits, hyphens or underscores")
    return text


def _scalar(value: object) -> object:
    if isinstance(value, str):
        if len(value) > 2000:
            raise ValueError("This can have at most 2,000 characters")
        return refuse_unstorable(value)
    if value is not None and not isinstance(value, int | float):
        raise ValueError("This should be text, a number, true or false")
    if value and not abs(value) < 2**53:
        raise ValueError("This number cannot be kept exactly. Send it as text")
    return value


Scalar = Annotated[str | int | float | bool | None, PlainValidator(_scalar, str | float | bool | None)]
Slug = Annotated[str, AfterValidator(_slug)]
Name = Annotated[str, _filled(64), REFUSE_UNSTORABLE, AfterValidator(_one_line)]
Label = Annotated[str, _filled(200), REFUSE_UNSTORABLE]
Sentence = Annotated[str, _filled(2000), REFUSE_UNSTORABLE]
Prose = Annotated[str, StringConstraints(strip_whitespace=True, max_length=16_000), REFUSE_UNSTORABLE]
Code = Annotated[str, StringConstraints(max_length=100_000), REFUSE_UNSTORABLE]
WebAddress = Annotated[Sentence, AfterValidator(_web_address)]
