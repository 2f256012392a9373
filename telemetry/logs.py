"""Formats log lines, with the ids of the work at hand and without the text of any error."""

import logging
import os
import re
import sys
import threading
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Any

import orjson

from telemetry.traces import current_trace_id

OUR_LOGGERS = ("planloom", "realtime", "execution", "planning", "tenants", "telemetry")
# asyncio and `warnings` write values into the message itself, after a quote, a bracket or a line break.
PREFORMATTED = ("asyncio", "py.warnings")
QUOTED = re.compile(r"""\s*[\n('"<\[{].*""", re.DOTALL)

_ids: ContextVar[dict[str, object] | None] = ContextVar("log ids", default=None)


@contextmanager
def about(**ids: object) -> Iterator[dict[str, object]]:
    """Each line logged inside carries these ids, and any that `note` adds."""
    token = _ids.set(ids)
    try:
        yield ids
    finally:
        _ids.reset(token)


def note(**ids: object) -> None:
    if (known := _ids.get()) is not None:
        known.update(ids)


def describe(error: BaseException) -> str:
    """Never the error's message: those of pydantic, SQL and providers quote the data that they failed on."""
    name = type(error).__qualname__
    if (module := type(error).__module__) != "builtins":
        name = f"{module}.{name}"
    if state := getattr(error, "sqlstate", None) or getattr(error.__cause__, "sqlstate", None):
        return f"{name}: SQLSTATE {state}"
    if any(getattr(each, "pgconn", None) for each in (error, error.__cause__)):
        # It failed to connect, so it can name the server and the reason but no data.
        return f"{name}: {' '.join(str(error).split())}"
    if isinstance(error, OSError) and isinstance(error.errno, int) and error.errno > 0:
        return f"{name}: {os.strerror(error.errno)}"
    return name


def log_uncaught_errors() -> None:
    """Python would print them itself, message and all."""
    logging.captureWarnings(True)
    logger = logging.getLogger(__name__)
    sys.excepthook = lambda _, error, __: logger.critical("The process has failed.", exc_info=error)
    threading.excepthook = lambda failure: logger.critical("A thread has died.", exc_info=failure.exc_value)


class LineFormatter(logging.Formatter):
    def __init__(self, *, json: bool, error_text: bool, tenant: ContextVar[Any]) -> None:
        super().__init__()
        self._json = json
        self._error_text = error_text
        self._tenant = tenant

    def format(self, record: logging.LogRecord) -> str:
        at = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        message = record.getMessage() if self._error_text else _message(record)
        found = {"tenant": self._tenant.get(), **(_ids.get() or {}), **getattr(record, "ids", {})}
        ids = {
            name: id for name, id in {**found, "trace": current_trace_id()}.items() if id not in (None, "*")
        }
        stack = None
        if error := record.exc_info and record.exc_info[1]:
            stack = "".join(traceback.format_exception(error) if self._error_text else _stack(error)).rstrip()
        if self._json:
            line = {"at": at, "level": record.levelname, "logger": record.name, "message": message, **ids}
            return orjson.dumps({**line, "traceback": stack} if stack else line, default=str).decode()
        words = [at, record.levelname, f"{record.name}:", message, *(f"{k}={v}" for k, v in ids.items())]
        return "\n".join(filter(None, (" ".join(words), stack)))


def _message(record: logging.LogRecord) -> str:
    """A library's line keeps its wording and its numbers. Its other arguments could be anything."""
    if isinstance(record.msg, BaseException):
        return describe(record.msg)
    ours = record.name.partition(".")[0] in OUR_LOGGERS

    def shown(value: object) -> object:
        if isinstance(value, BaseException):
            return _Verbatim(describe(value))
        return value if ours or isinstance(value, int | float) else _Verbatim("…")

    template, given = str(record.msg), record.args
    try:
        if isinstance(given, Mapping):
            template %= {name: shown(value) for name, value in given.items()}
        elif given:
            template %= tuple(map(shown, given))
    except (TypeError, ValueError, KeyError):
        pass
    if record.name in PREFORMATTED:
        template = QUOTED.sub("", template)
    # A lone surrogate cannot be written as JSON.
    return (template if ours else template.partition("\n")[0]).encode(errors="replace").decode()


class _Verbatim(str):
    __repr__ = str.__str__


def _stack(error: BaseException, seen: frozenset[int] = frozenset()) -> Iterator[str]:
    seen |= {id(error)}
    cause = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
    for earlier in (cause, *(error.exceptions if isinstance(error, BaseExceptionGroup) else ())):
        if earlier and id(earlier) not in seen:
            yield from _stack(earlier, seen)
            yield "\nThat led to:\n\n"
    yield "Traceback (most recent call last):\n"
    yield from traceback.format_tb(error.__traceback__)
    yield f"{describe(error)}\n"
