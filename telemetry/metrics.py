"""The Prometheus metrics that a process counts. No label names a tenant, so their number stays bounded."""

from prometheus_client import Counter, Gauge, Histogram

SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300)

REQUESTS = Histogram(
    "planloom_request_seconds", "HTTP requests.", ["method", "route", "status"], buckets=SECONDS
)
COMMITS = Histogram("planloom_commit_seconds", "Round trips that write a batch of commits.", buckets=SECONDS)
CONFLICTS = Counter("planloom_commit_conflicts", "Commits that lost a race, and were decided again.")
EVENTS = Counter("planloom_events", "Events that this process has committed.", ["type"])
PLANS_ENDED = Counter("planloom_plans_ended", "Plans that have ended.", ["kind", "stage"])
DRIVERS = Gauge("planloom_drivers", "Streams that this process is driving.")
TAKEOVERS = Counter("planloom_takeovers", "Streams that this process took over from a silent holder.")
MODEL_CALLS = Histogram(
    "planloom_model_call_seconds", "Requests to models.", ["endpoint", "role", "outcome"], buckets=SECONDS
)
MODEL_TOKENS = Counter("planloom_model_tokens", "Tokens read and written.", ["endpoint", "direction"])
SEAT_WAITS = Histogram(
    "planloom_endpoint_wait_seconds", "Waits for an endpoint that has a limit.", ["endpoint"], buckets=SECONDS
)
