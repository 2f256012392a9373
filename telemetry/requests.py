"""The middleware that gives each request its span, its metric and its log line."""

import logging
import time
from collections.abc import Callable
from uuid import UUID

from django.http import HttpRequest, HttpResponseBase

from telemetry.logs import about, note
from telemetry.metrics import REQUESTS
from telemetry.traces import span

logger = logging.getLogger(__name__)

METHODS = frozenset({"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"})
PROBES = frozenset({"/healthz", "/readyz", "/metrics"})
SUBJECTS = {"plans": "plan", "conversations": "conversation", "projects": "project"}


class Observed:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self._get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        if request.path in PROBES:
            return self._get_response(request)
        started, method = time.perf_counter(), request.method if request.method in METHODS else "other"
        parent = request.META.get("HTTP_TRACEPARENT", "")
        with about() as ids, span(str(method), kind="SERVER", parent=parent) as traced:
            response = self._get_response(request)
            seconds, status = time.perf_counter() - started, response.status_code
            # The pattern and never the path, which can hold a file's name.
            route = f"/{request.resolver_match.route}" if request.resolver_match else "other"
            REQUESTS.labels(method, route, status).observe(seconds)
            level = logging.WARNING if status >= 500 else logging.INFO
            logger.log(level, "%s %s answered %d in %.0f ms.", method, route, status, seconds * 1000)
            if traced:
                traced.update_name(f"{method} {route}")
                traced.set_attributes({"http.route": route, "http.response.status_code": status})
                traced.set_attributes({f"planloom.{name}": str(id) for name, id in ids.items()})
        return response

    def process_view(
        self, request: HttpRequest, view: object, args: object, kwargs: dict[str, object]
    ) -> None:
        if isinstance(id := kwargs.get("id"), UUID):
            note(**{SUBJECTS[part]: str(id) for part in request.path.split("/")[3:4] if part in SUBJECTS})
