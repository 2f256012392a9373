"""Reads environment variables. One that is empty counts as not set.

Not django-environ's readers: they take a value that starts with $ for another variable's name, and 2m for 2.
"""

import math
import os
from collections.abc import Sequence
from contextlib import suppress

from django.core.exceptions import ImproperlyConfigured


def text(name: str, default: str = "") -> str:
    return os.environ.get(name) or default


def seconds(name: str, default: float) -> float:
    with suppress(ValueError):
        if 0 < (value := float(text(name) or default)) < math.inf:
            return value
    raise _refusal(name, f"a number of seconds above 0, like {default:g}")


def count(name: str, default: int, *, least: int = 1) -> int:
    with suppress(ValueError):
        if (value := int(text(name) or default)) >= least:
            return value
    raise _refusal(name, f"a whole number from {least} up, like {default}")


def choice(name: str, words: Sequence[str], default: str) -> str:
    if (word := text(name, default).strip().lower()) in words:
        return word
    raise _refusal(name, f"{', '.join(words[:-1])} or {words[-1]}")


def flag(name: str) -> bool:
    return choice(name, ("1", "0", "true", "false"), "0") in ("1", "true")


def _refusal(name: str, wanted: str) -> ImproperlyConfigured:
    return ImproperlyConfigured(f"{name} must be {wanted}, and is {text(name)!r}.")
