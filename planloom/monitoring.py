"""What a process answers to an orchestrator's probes and to Prometheus."""

from collections.abc import Iterator
from hmac import compare_digest

from django.conf import settings
from django.db import Error as DatabaseError
from django.http import HttpRequest, HttpResponse, JsonResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, REGISTRY, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from execution.driving import roster
from execution.models import Worker
from tenants.access.admission import bearer_in
from tenants.problems import NotFound, Problem, Unauthenticated, Unavailable
from tenants.rest.errors import problem_response

METRICS_TYPE = CONTENT_TYPE_PLAIN_0_0_4
REDIS_SECONDS = 1
NO_DATABASE = "The database is unreachable or not migrated."


def require_metrics_token(authorization: str) -> None:
    if not settings.METRICS_TOKEN:
        raise NotFound("address")
    if not compare_digest(bearer_in(authorization).encode(errors="replace"), settings.METRICS_TOKEN.encode()):
        raise Unauthenticated("Send PLANLOOM_METRICS_TOKEN as a bearer token.")


def metrics(request: HttpRequest) -> HttpResponse:
    try:
        require_metrics_token(request.headers.get("Authorization", ""))
    except Problem as problem:
        return problem_response(problem)
    return HttpResponse(generate_latest(REGISTRY) + generate_latest(_Backlog()), content_type=METRICS_TYPE)


def alive(request: HttpRequest) -> HttpResponse:
    try:
        Worker.objects.exists()
    except DatabaseError:
        return problem_response(Unavailable(NO_DATABASE))
    return JsonResponse({"status": "ok"})


def ready(request: HttpRequest) -> HttpResponse:
    """Only the database decides. Without Redis or a worker, requests are still taken and nothing is lost."""
    try:
        workers = roster.count_alive()
    except DatabaseError:
        return problem_response(Unavailable(NO_DATABASE))
    redis = {"redis": _redis_answers()} if settings.PRODUCTION else {}
    status = "ok" if workers and all(redis.values()) else "degraded"
    return JsonResponse({"status": status, "workers": workers, **redis})


def _redis_answers() -> bool:
    # Embedded mode starts faster for never importing it.
    import redis

    try:
        with redis.Redis.from_url(
            settings.REDIS_URL, socket_timeout=REDIS_SECONDS, socket_connect_timeout=REDIS_SECONDS
        ) as client:
            return bool(client.ping())
    except redis.RedisError:
        return False


class _Backlog(Collector):
    """The state of the whole installation, read from the database at each scrape."""

    def collect(self) -> Iterator[Metric]:
        try:
            workers, (due, seconds) = roster.count_alive(), roster.backlog()
        except DatabaseError:
            yield GaugeMetricFamily("planloom_database_up", "Whether the database answers.", 0)
            return
        yield GaugeMetricFamily("planloom_database_up", "Whether the database answers.", 1)
        yield GaugeMetricFamily("planloom_workers", "Workers whose heartbeat is current.", workers)
        yield GaugeMetricFamily("planloom_due_streams", "Streams that wait for a worker or a slot.", due)
        yield GaugeMetricFamily("planloom_oldest_due_seconds", "The longest of those waits.", seconds)
