"""No error's text reaches a log line, whichever way it comes."""

import asyncio
import gc
import json
import logging
import subprocess
import sys

import pytest
from django.db import Error, connection
from pydantic import ValidationError

from execution.conversations.events import Replied
from telemetry.logs import LineFormatter, about
from tenants.scope import active_scope

pytestmark = pytest.mark.both_modes
WORDS = "my-passport-number"
logger = logging.getLogger("execution.test")


@pytest.fixture
def logged(caplog):
    # What earlier tests left behind may log as it is collected.
    gc.collect()
    caplog.handler.setFormatter(LineFormatter(json=True, error_text=False, tenant=active_scope))

    def lines():
        assert WORDS not in caplog.text
        return [json.loads(line) for line in caplog.text.splitlines()]

    return lines


def plain():
    raise KeyError(WORDS)


def invalid():
    Replied.model_validate({"seq": WORDS})


def refused_by_the_database():
    with connection.cursor() as cursor:
        cursor.execute(
            f'SELECT FROM "{WORDS}"' if connection.vendor == "postgresql" else f'DROP TABLE "{WORDS}"'
        )


def chained():
    try:
        plain()
    except KeyError as error:
        error.add_note(WORDS)
        raise ExceptionGroup(WORDS, [ValueError(WORDS)]) from error


@pytest.mark.parametrize("fail", [plain, invalid, refused_by_the_database, chained])
def test_an_error_is_logged_by_its_type_and_place(logged, tenant, fail):
    with pytest.raises((KeyError, ValidationError, Error, ExceptionGroup), match=WORDS) as caught:
        fail()
    with about(plan="p1"):
        logger.error("It failed: %r and %s", caught.value, caught.value, exc_info=caught.value)
    (line,) = logged()
    assert (line["tenant"], line["plan"], line["level"]) == (tenant.id, "p1", "ERROR")
    assert caught.type.__name__ in line["message"]
    assert f"in {fail.__name__}" in line["traceback"]


def test_a_librarys_line_keeps_only_its_wording_and_numbers(logged):
    library = logging.getLogger("some.library")
    library.warning("Sent %r in %d ms", {"text": WORDS}, 7)
    library.warning("Task %(name)s failed", {"name": WORDS})
    library.warning(OSError(98, WORDS))
    messages = ["Sent … in 7 ms", "Task … failed", "OSError: Address already in use"]
    assert [line["message"] for line in logged()] == messages


async def test_what_asyncio_reports_is_cut_before_its_values(logged):
    loop = asyncio.get_running_loop()
    loop.call_soon(int, WORDS)
    loop.create_future().set_exception(KeyError(WORDS))
    gc.collect()
    await asyncio.sleep(0)
    messages = {line["message"] for line in logged()}
    assert messages >= {"Exception in callback int", "Future exception was never retrieved"}


def test_without_a_collector_opentelemetry_is_never_loaded():
    program = """
import sys, django
django.setup()
import planloom.asgi, planloom.worker, planloom.urls
from telemetry.traces import span, tracing
with tracing("test"), span("nothing") as traced:
    print(traced, [name for name in sys.modules if name.startswith(("opentelemetry.sdk", "telemetry.otlp"))])
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "None []\n"
