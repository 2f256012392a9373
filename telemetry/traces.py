"""OpenTelemetry spans. Until a collector is configured, nothing is imported and a span does nothing."""

import os
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import TYPE_CHECKING, Literal, Protocol

if TYPE_CHECKING:
    from telemetry.otlp import Tracer

Attributes = Mapping[str, str | int | float]
Kind = Literal["SERVER", "CONSUMER", "INTERNAL", "CLIENT"]

ENDPOINTS = ("OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT")


class Span(Protocol):
    def update_name(self, name: str) -> None: ...

    def set_attributes(self, attributes: Attributes) -> None: ...


_NO_SPAN = nullcontext()
_tracer: "Tracer | None" = None


@contextmanager
def tracing(service: str) -> Iterator[None]:
    """Export this process's spans, if the environment names a collector."""
    global _tracer
    if not any(map(os.environ.get, ENDPOINTS)):
        yield
        return
    from telemetry.otlp import Tracer

    _tracer = tracer = Tracer(service)
    try:
        yield
    finally:
        _tracer = None
        tracer.close()


def span(
    name: str, attributes: Attributes | None = None, *, kind: Kind = "INTERNAL", parent: str | None = None
) -> AbstractContextManager[Span | None]:
    """A child of the current span, or else of the `traceparent` given. An empty one starts a new trace."""
    return _tracer.span(name, attributes, kind, parent) if _tracer else _NO_SPAN


def traceparent() -> str:
    """The current span, in the form that another process can continue it from."""
    return _tracer.traceparent() if _tracer else ""


def current_trace_id() -> str | None:
    return traceparent()[3:35] or None
