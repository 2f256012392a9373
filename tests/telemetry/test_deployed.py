"""What a whole deployment tells its operator about one good turn and one bad one."""

import json
import urllib.error
import urllib.request
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from prometheus_client.parser import text_string_to_metric_families

from tests.support.api import until
from tests.support.loopback import Handler, LoopbackServer
from tests.support.model_server import Reply
from tests.support.team import draft, script, step

pytestmark = pytest.mark.both_modes
WORDS, TOKEN = "my-passport-number", "a-token-for-metrics"


class _Receiver(Handler):
    def do_POST(self):
        sent = ExportTraceServiceRequest.FromString(self.content())
        for resource in sent.resource_spans:
            self.server.spans += [span for scope in resource.scope_spans for span in scope.spans]
        self.answer()


def get(url, token=None):
    request = urllib.request.Request(url, headers={"Authorization": f"Bearer {token}"} if token else {})
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=20) as answer:
            return answer.status, answer.read().decode()
    except urllib.error.HTTPError as error:
        return error.code, error.read().decode()
    except OSError:
        return None, ""


def total(url, name, **labels):
    samples = (
        s
        for family in text_string_to_metric_families(get(f"{url}/metrics", TOKEN)[1])
        for s in family.samples
    )
    return sum(each.value for each in samples if each.name == name and labels.items() <= each.labels.items())


@pytest.fixture(scope="module")
def seen(deploy, _model):
    collector = LoopbackServer(_Receiver)
    collector.spans = []
    variables = {
        "OTEL_EXPORTER_OTLP_ENDPOINT": collector.url,
        "OTEL_BSP_SCHEDULE_DELAY": "100",
        "PLANLOOM_METRICS_TOKEN": TOKEN,
        "PLANLOOM_LOG_FORMAT": "json",
        "PLANLOOM_LOG_LEVEL": "DEBUG",
        "PLANLOOM_LOG_ERROR_TEXT": "0",
    }
    with collector, ExitStack() as stack:
        with pytest.MonkeyPatch.context() as patch:
            for name, value in variables.items():
                patch.setenv(name, value)
            deployment = stack.enter_context(deploy())
        web = deployment.urls[0]
        engine = deployment.worker_url if deployment.production else web
        answers = [f"It is {WORDS}", Reply(WORDS, status=400)]
        _model.script = script(draft=draft(step("write", member="writer", do=WORDS)), chat=answers)
        chat = deployment.api("acme").chat(user=WORDS)
        with chat.listen() as socket:
            chat.say(WORDS)
            assert WORDS in chat.replies(seconds=90)[0]
            plan = chat.plan()["id"]
            socket.send(type="message", text=WORDS)
            chat.replies(2)
        chat.user.expect(422, "POST", f"/conversations/{chat.id}/messages", {WORDS: WORDS})
        chat.user.expect(404, "GET", f"/{WORDS}?{WORDS}")
        until(lambda: sum(span.name == "drive plan" for span in collector.spans) >= 2)
        # The web process sends its spans apart from the worker's.
        until(lambda: sum(span.name.endswith("/messages") for span in collector.spans) >= 2)
        yield SimpleNamespace(
            deployment=deployment, web=web, engine=engine, chat=chat, plan=plan, spans=collector.spans
        )


def lines_of(deployment):
    return [json.loads(line) for line in deployment.log().splitlines() if not line.startswith("Planloom")]


def test_log_lines_are_json_with_tenant_and_plan(seen):
    lines = [line for line in lines_of(seen.deployment) if line.get("plan") == seen.plan]
    assert "A team plan has ended as complete." in [line["message"] for line in lines]
    assert any(line["message"].startswith("GET /api/v1/plans/<uuid:id> answered 200") for line in lines)
    assert len({line["tenant"] for line in lines}) == 1


def test_no_words_or_secrets_reach_logs_spans_or_metrics(seen):
    metrics = [get(f"{url}/metrics", TOKEN)[1] for url in (seen.web, seen.engine)]
    told = "".join([seen.deployment.log(), *map(str, seen.spans), *metrics])
    secrets = (
        seen.chat.user.secret,
        seen.chat.staff.secret,
        TOKEN,
        seen.deployment.env["PLANLOOM_SECRET_KEY"],
    )
    assert [each for each in (WORDS, *secrets) if each in told] == []


def test_one_trace_runs_from_the_request_through_task_and_step_to_the_model(seen):
    by_id = {span.span_id: span for span in seen.spans}
    chain = [
        min((span for span in seen.spans if span.name == "chat chat"), key=lambda s: s.start_time_unix_nano)
    ]
    while chain[-1].parent_span_id:
        chain.append(by_id[chain[-1].parent_span_id])
    assert [span.name for span in reversed(chain)] == [
        "POST /api/v1/conversations/<uuid:id>/messages",
        "drive conversation",
        "drive plan",
        "RunStep",
        "chat chat",
    ]
    ended = next(line for line in lines_of(seen.deployment) if "has ended" in line["message"])
    assert ended["trace"] == chain[0].trace_id.hex()


def test_metrics_need_their_token_and_count_what_happened(seen):
    for url in (seen.web, seen.engine):
        assert [get(f"{url}/metrics", token)[0] for token in (None, "wrong", "é", TOKEN)] == [401] * 3 + [200]
    assert total(seen.engine, "planloom_plans_ended_total", kind="team") == 2
    assert total(seen.engine, "planloom_model_call_seconds_count", endpoint="chat", outcome="rejected") == 1
    assert total(seen.web, "planloom_request_seconds_count", method="POST", status="202") == 1
    assert total(seen.web, "planloom_workers") >= 1


def test_without_a_token_there_are_no_metrics(deployment):
    assert get(f"{deployment.urls[0]}/metrics", TOKEN)[0] == 404


def test_a_web_process_is_ready(seen):
    status, body = get(f"{seen.web}/readyz")
    assert (status, json.loads(body)["status"]) == (200, "ok")


@pytest.mark.production
def test_a_worker_that_is_handing_over_is_alive_but_not_ready(seen, service):
    seen.chat.submit(step("a", member="order", do="hold"))
    until(service.steps)
    seen.deployment.engine.terminate()
    until(lambda: get(f"{seen.engine}/readyz")[0] == 503)
    assert get(f"{seen.engine}/healthz")[0] == 200
    service.gate.set()
    assert seen.deployment.engine.wait(20) == 0
    until(
        lambda: (
            json.loads(get(f"{seen.web}/readyz")[1]) == {"status": "degraded", "workers": 0, "redis": True}
        )
    )
