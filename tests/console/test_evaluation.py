"""Running the built-in evaluation from the console."""

import threading
from datetime import timedelta

import pytest
from django.utils import timezone
from django.utils.html import escape

from planning.evaluation.cases import TASKS
from planning.similarity.loading import Similarity
from tenants.models import Evaluation
from tests.support.api import until
from tests.support.model_server import Reply

pytestmark = pytest.mark.both_modes


@pytest.fixture
def endpoint(make_endpoint, model, monkeypatch):
    monkeypatch.setattr("planning.evaluation.running.similarity", lambda: Similarity("off"))
    yield make_endpoint(base_url=model.url)
    until(lambda: all(each.name != "evaluation" for each in threading.enumerate()), seconds=60)


@pytest.fixture
def page(endpoint):
    return f"/operator/endpoints/{endpoint.id}/evaluation/"


def test_a_run_ends_in_stored_scores_that_last_until_the_model_changes(operator, endpoint, page):
    operator.post(page, {"sample": 5})
    until(lambda: not operator.get(f"{page}progress/").text, seconds=90)

    stored = Evaluation.objects.get(endpoint=endpoint)
    assert (stored.done, [each["task"] for each in stored.results]) == (5 * len(TASKS), list(TASKS))
    shown = operator.get(page).text
    assert "Missed: at least 98%" in shown
    assert escape(stored.results[-1]["mistakes"][0]["text"]) in shown

    operator.submit(f"/operator/endpoints/{endpoint.id}/", model="another")
    assert "Scores" not in operator.get(page).text


def test_a_run_holds_no_request_shows_progress_and_can_be_stopped(operator, model, endpoint, page):
    model.script = lambda call: Reply(hang=True)
    assert operator.post(page, {"sample": 5}).status_code == 302
    until(lambda: f"of {5 * len(TASKS)} cases" in operator.get(f"{page}progress/").text, seconds=60)
    assert "running already" in operator.post(page).text
    assert "It was stopped" in operator.post(f"{page}stop/", follow=True).text


def test_a_run_whose_server_died_says_so(operator, endpoint, page):
    Evaluation.objects.create(endpoint=endpoint, alive_until=timezone.now() - timedelta(seconds=5))
    shown = operator.get(page).text
    assert "The server that ran it was stopped" in shown
    assert "Run the evaluation" in shown
