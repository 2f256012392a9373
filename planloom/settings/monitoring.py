"""Logs and metrics."""

from planloom.settings.environment import choice, flag, text
from planloom.settings.stores import PRODUCTION
from telemetry.logs import OUR_LOGGERS

METRICS_TOKEN = text("PLANLOOM_METRICS_TOKEN")

_format = choice("PLANLOOM_LOG_FORMAT", ("json", "text"), "json" if PRODUCTION else "text")
_level = choice("PLANLOOM_LOG_LEVEL", ("debug", "info", "warning", "error", "critical"), "warning").upper()
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "line": {
            "()": "telemetry.logs.LineFormatter",
            "json": _format == "json",
            "error_text": flag("PLANLOOM_LOG_ERROR_TEXT"),
            "tenant": "ext://tenants.scope.active_scope",
        }
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "line", "level": _level}},
    # Below this level, libraries log whole requests and frames.
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        **{name: {"level": _level} for name in OUR_LOGGERS},
        "django": {"level": "WARNING"},
        # Our own line tells of each request. Django's is wanted for its traceback alone.
        "django.request": {"filters": [lambda record: record.exc_info]},
    },
}
