"""`planloom check FILE`, against a running server."""

import io
import json

import pytest
from django.core.management import CommandError, call_command

from tests.support.guides import DESERVED, USUAL
from tests.support.model_server import Reply
from tests.support.ports import free_port
from tests.support.team import draft, script, step

PASSING = """
conversations:
  - name: A plan
    agent: team
    turns:
      - say: Pay it
        expect: {route: plan, stage: running, approval: true, members: [gated, service], offer: no}
      - accept: approval
        expect: {stage: complete, approval: false, reply_has: b done}
  - name: A review
    agent: reviewed
    turns:
      - {say: Pay it, expect: {stage: review}}
      - {verdict: discard, expect: {stage: cancelled}}
  - name: An offer
    agent: desk
    turns:
      - {say: I am lost, expect: {route: answer, offer: true, stage: none}}
      - {accept: offer, expect: {stage: running, step: s1, ticks: []}}
  - name: A storyline
    agent: intake
    turns:
      - say: I am Ada
        expect: {ticks: {name: ada}, step: papers, offer: true}
      - {decline: offer, expect: {offer: false}}
      - form: {passport: X1, issued: 2 May 2020}
        expect: {ticks: {name: Ada, passport: X1, issued: 2020-05-02}}
"""
FAILING = """
conversations:
  - name: Wrong
    agent: intake
    turns:
      - say: I am Ada
        expect: {route: refuse, ticks: {name: Bob, passport: X1}, stage: complete, reply_lacks: please}
      - say: Never sent
  - {name: Nobody, agent: ghost, turns: [{say: Hi, expect: {offer: false}}]}
  - {name: No card, agent: team, turns: [{accept: offer, expect: {offer: false}}]}
"""


@pytest.fixture
def check(api, model, service, deployment, tmp_path, monkeypatch):
    def late(call):
        return Reply(json.dumps(DESERVED), delay=0.5)

    def drafted(call):
        return (
            USUAL["draft"] if "procedure" in call.system else draft(step("a"), step("b", "a", member="gated"))
        )

    model.script = script(**{**USUAL, "judge": late, "draft": drafted, "evidence": {"name": "Ada"}})

    def check(text, *, key=api.secret, url=api.url):
        (tmp_path / "checks.yaml").write_text(text.replace("\n", "\r\n"), "utf-8-sig")
        monkeypatch.setenv("PLANLOOM_API_KEY", key)
        printed = io.StringIO()
        try:
            call_command("check", str(tmp_path / "checks.yaml"), url=url, timeout=30, stdout=printed)
        except CommandError as error:
            return error.returncode, f"{printed.getvalue()}{error}"
        return 0, printed.getvalue()

    return check


def test_met_expectations_pass(check):
    status, printed = check(PASSING)
    assert (status, printed.splitlines()[-1]) == (0, "4 of 4 conversations passed."), printed


def test_each_difference_is_named_with_its_turn(check, model):
    status, printed = check(FAILING)
    assert status == 1
    for line in (
        "turn 1: route: expected refuse, found none",
        "turn 1: stage: expected complete, found running",
        "turn 1: ticks: expected [name, passport], found [name]",
        "turn 1: ticks.name: expected Bob, found Ada",
        'turn 1: the reply has "please"',
        "start: The server answered 404",
        "turn 1: No offer is open.",
        "3 of 3 conversations failed.",
    ):
        assert line in printed
    assert not any("Never sent" in call.text for call in model.calls)


@pytest.mark.parametrize(
    ("text", "options", "complaint"),
    [
        (
            PASSING.replace("route: plan", "rout: plan"),
            {},
            "conversations[0].turns[0].expect.rout: This key is not",
        ),
        ("conversations: [{name: A, agent: team, turns: [{say: Hi}]}]", {}, "expects nothing"),
        ("", {}, "conversations: This is required"),
        (PASSING, {"key": ""}, "Put a key in PLANLOOM_API_KEY"),
        (PASSING, {"key": "wrong"}, "must be a developer's"),
        (PASSING, {"url": f"http://127.0.0.1:{free_port()}"}, "does not answer"),
    ],
    ids=["misspelt", "no expectation", "empty", "no key", "wrong key", "no server"],
)
def test_what_cannot_be_checked_is_not_a_failed_check(check, text, options, complaint):
    status, printed = check(text, **options)
    assert (status, complaint in printed) == (2, True), printed


def test_without_a_file_it_is_still_djangos_check():
    printed = io.StringIO()
    call_command("check", "planning", stdout=printed)
    assert "System check identified" in printed.getvalue()
