"""`planloom eval`, and the built-in cases."""

import io
import json

import pytest
from django.core.management import CommandError, call_command

from planning.decisions.likeness import LANDMARKS
from planning.evaluation.builtin import builtin_file, run_builtin
from planning.evaluation.cases import TASKS, read_cases
from planning.prompts.rendering import _templates
from tenants.models import Endpoint
from tests.support.guides import DESERVED, USUAL
from tests.support.model_server import Reply
from tests.support.ports import free_port
from tests.support.team import draft, routed, script, step

TEAM = [
    {"name": "Image Search (by Image)", "skills": ["Finds images"]},
    {"name": "writer", "skills": ["Writes"]},
]
CITY = {"checklist": [{"id": "city", "label": "City"}, {"id": "name", "label": "Name"}], "asked": "Where?"}


@pytest.fixture
def evaluate(server, tmp_path, monkeypatch):
    monkeypatch.setenv("COLUMNS", "160")

    def evaluate(task, cases, *options, url=None):
        # As Windows saves it.
        lines = (
            each if isinstance(each, str) else json.dumps({"id": f"c{n}", **each})
            for n, each in enumerate(cases)
        )
        (tmp_path / "cases.jsonl").write_text("\r\n".join(lines) + "\r\n\r\n", "utf-8-sig")
        (tmp_path / "team.json").write_text(json.dumps(TEAM))
        printed, out = io.StringIO(), tmp_path / "new" / "out.jsonl"
        server.calls.clear()
        arguments = (
            task,
            tmp_path / "cases.jsonl",
            "--base-url",
            url or server.url,
            "--model",
            "m",
            "--out",
            out,
        )
        call_command("eval", *map(str, arguments), *options, stdout=printed)
        rows = [json.loads(line) for line in out.read_text().splitlines()]
        assert all(list(row) == ["id", "predicted", "seconds"] for row in rows)
        return [row["predicted"] for row in rows], " ".join(printed.getvalue().replace("│", " ").split())

    return evaluate


def test_routes_are_scored_and_mistakes_shown_as_text(evaluate, server):
    answers = [routed("single"), routed("plan"), "Prose", Reply(status=500)]
    server.script = lambda call: answers.pop(0)
    predicted, printed = evaluate(
        "route", [{"team": "team.json", "text": "[/b]\x1b[2J", "expected": "single"}] * 4
    )
    assert predicted == ["single", "plan", None, None]
    for part in (
        "Route accuracy 25.0% 4 at least 90%: missed",
        "no use 2 4",
        'c1 [/b][2J "single" "plan"',
        "answered 500",
    ):
        assert part in printed


def test_an_offer_must_also_get_past_the_remit(evaluate, server):
    fits = [{"fit": "related"}, {"fit": "unrelated"}]
    server.script = script(judge=[DESERVED, DESERVED, USUAL["judge"], {}], remit=fits)
    cases = [{"remit": "Help.", "text": "I am lost", "expected": due} for due in (True, True, False, False)]
    predicted, printed = evaluate("judge", cases)
    assert predicted == [True, False, False, None]
    assert "Deserved offers made 50.0% 2" in printed
    assert "Undeserved offers made 0.0% 2 at most 2%: met" in printed


def test_a_plain_verdict_needs_no_model_and_a_failure_approves_nothing(evaluate, server):
    server.script = script(verdict=[{"reply": "change"}, Reply(status=500)])
    predicted, _ = evaluate(
        "verdict", [{"text": text, "expected": "other"} for text in ("yes", "Bluer", "Hm")]
    )
    assert (predicted, len(server.calls)) == (["approve", "other", None], 2)


def test_evidence_counts_wrong_and_missing_ticks(evaluate, server):
    server.script = script(evidence=[{"city": "in Oslo", "name": "live"}, {"city": "Rome", "name": "none"}])
    predicted, printed = evaluate(
        "evidence", [{**CITY, "text": "I live in Oslo", "expected": {"city": "Oslo"}}] * 2
    )
    assert predicted == [{"city": "in Oslo", "name": "live"}, {}]
    assert "precision 50.0% 2" in printed
    assert "recall 50.0% 2" in printed


def test_a_draft_gets_its_retry(evaluate, server):
    finder = TEAM[0]["name"]
    good = draft(step("a", member=finder), step("b", "a", member="writer"))
    server.script = script(draft=[draft(step("a", member="ghost")), good, "Prose", "Prose"])
    predicted, printed = evaluate(
        "plan", [{"team": "team.json", "text": "Go", "expected": {"members": ["writer"]}}] * 2
    )
    assert predicted == [{"members": [finder, "writer"], "edges": [[finder, "writer"]]}, None]
    assert 'no member "ghost"' in server.calls[1].text
    assert "Valid drafts 50.0%" in printed
    assert "F1 of the members 33.3%" in printed


def test_the_baseline_is_one_plain_prompt_on_the_same_sample(evaluate, server):
    cases = [{"text": f"Variant {number}", "expected": "other"} for number in range(9)]
    server.script = lambda call: {"verdict": "approve", "reply": "other"}
    assert evaluate("verdict", cases, "--sample", "3")[0] == ["other"] * 3
    sampled = [call.lines[-1][1].removeprefix("Reply: ") for call in server.calls]
    assert evaluate("verdict", cases, "--sample", "3", "--baseline")[0] == ["approve"] * 3
    assert [call.lines for call in server.calls] == [[("user", text)] for text in sampled]


def test_the_baseline_of_a_plan_chains_the_members_that_are_named(evaluate, server):
    team = [{"name": name, "skills": [name]} for name in "ab"]
    chain = {"members": ["b", "a"], "edges": [["b", "a"]]}
    answers = iter([{"members": ["b", "a", "b"]}, {"members": ["c"]}])
    server.script = lambda call: next(answers)
    cases = [{"team": team, "text": "Go", "expected": chain}] * 2
    assert evaluate("plan", cases, "--baseline")[0] == [chain, None]


def test_bad_cases_are_named_before_any_call(evaluate, server):
    good = {"team": "team.json", "text": "Hi", "expected": "plan"}
    with pytest.raises(CommandError) as caught:
        evaluate(
            "route",
            [good, "{", {**good, "expected": "maybe"}, {**good, "team": "x.json"}, {**good, "id": "c0"}],
        )
    for part in (
        "line 2: This is not valid JSON",
        "line 3: expected",
        "x.json cannot be read",
        "line 5: An earlier",
    ):
        assert part in str(caught.value)
    assert server.calls == []


def test_a_fault_in_the_teams_file_names_that_file(evaluate, tmp_path):
    (tmp_path / "broken.json").write_text("[{},]")
    with pytest.raises(CommandError, match=r"line 1: broken\.json: This is not valid JSON"):
        evaluate("route", [{"team": "broken.json", "text": "Hi", "expected": "plan"}])


def test_a_json_list_is_told_apart_from_json_lines(evaluate):
    with pytest.raises(CommandError, match="one JSON list"):
        evaluate("verdict", ["[", "]"])


def test_an_endpoint_that_never_answers_is_an_error(evaluate, server):
    cases = [{"text": "Bluer", "expected": "other"}] * 9
    with pytest.raises(CommandError, match="cannot be reached"):
        evaluate("verdict", cases, url=f"http://127.0.0.1:{free_port()}/v1")
    server.script = lambda call: Reply(hang=True)
    with pytest.raises(CommandError, match="Stopped after 3 cases"):
        evaluate("verdict", cases, "--timeout", "0.05")


async def test_the_builtin_cases_run_with_progress(server):
    def one_step(call):
        fields = call.schema["properties"]["steps"]["items"]["properties"]
        return draft(step("a", member=fields["member"]["enum"][0]))

    answers = {**USUAL, "draft": one_step, "verdict": {"reply": "other"}}
    server.script, progress = script(**answers), []
    endpoint = Endpoint(name="e", api="openai", base_url=server.url, model="m")
    reports = await run_builtin(endpoint, sample=2, on_progress=lambda *counts: progress.append(counts))
    assert [(each.task, each.cases, each.unusable) for each in reports] == [(task, 2, 0) for task in TASKS]
    assert progress == [(done, 14) for done in range(15)]


@pytest.mark.parametrize("task", TASKS)
def test_no_builtin_case_is_in_a_prompt_or_among_the_landmarks(task):
    prompts = [_templates.loader.get_source(_templates, name)[0] for name in _templates.list_templates()]
    taught = " ".join([*prompts, str(LANDMARKS)]).casefold()
    cases = [case.text.casefold() for case in read_cases(task, builtin_file(task))]
    assert [text for text in cases if " " in text and text in taught] == []
