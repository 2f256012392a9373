"""Drafting a notebook plan, and the verdicts on it."""

import json
from threading import Event

import pytest

from planning.decisions.verdict import plain_meaning
from tests.support.api import until
from tests.support.model_server import Reply
from tests.support.projects import ANALYSIS, CSV, Project, analyst, at_stage, cell, document, give, sketch
from tests.support.team import purpose

pytestmark = pytest.mark.both_modes

REVISED = document(sketch("s1", "x = 1"), sketch("s3", "print(x)", "s1"))


def stages(chat):
    return [event["data"]["stage"] for event in chat.events("stage_changed")]


def test_a_plan_names_only_what_research_returned_and_its_data_is_fetched_on_approval(project, model):
    project.call("PUT", "/files/sales.csv", CSV)

    def draft(call):
        (paper, _) = call.schema["properties"]["papers"]["items"]["enum"]
        return {
            **ANALYSIS,
            "datasets": ["sales.csv", "example/penguins", "made/up"],
            "papers": [paper, "0000.00000"],
        }

    model.script = analyst(draft=draft)
    chat = project.chat()
    chat.say("Compare penguins with our sales", plan=True)
    shown = at_stage(chat, "review")["document"]
    assert [each["id"] for each in shown["datasets"]] == ["sales.csv", "example/penguins"]
    assert [each["source"] for each in shown["papers"]] == ["arxiv"]
    assert all(part in model.calls[0].text for part in ("sales", "decimal=", "pandas"))
    assert (project.call("GET")["cells"], len(project.call("GET", "/files")["results"])) == ([], 1)
    give(chat, "build_only")
    at_stage(chat, "built")
    assert project.call("GET", "/files")["results"][0]["path"].startswith("datasets/example__penguins/")


def test_a_pinned_tenant_never_reaches_a_public_source(deployment, sources):
    sources.requests.clear()
    chat = Project.of(deployment.api("pinned")).chat()
    chat.say("Compare penguins", plan=True)
    at_stage(chat, "failed")
    assert sources.requests == []


def test_execute_goes_through_every_stage_for_every_chat_and_reports(project, in_review, model):
    with project.chat().listen() as other:
        assert [plan["stage"] for plan in other.snapshot["plans"]] == ["review"]
        give(in_review, "execute")
        while other.next_of("plan")["plan"]["stage"] != "complete":
            pass
    badges = list(dict.fromkeys(view["badge"] for view in other.seen("plan")))
    assert badges == ["Building cells", "Cells built", "Running", "Complete"]
    assert other.seen("plan")[0]["document"]["holder"] == "First"
    assert other.seen("plan")[-1]["banner"] == "2 of 2 steps completed"
    assert project.printed() == ["", "42"]
    assert in_review.replies(2)[1] == "2 of 2 cells ran.\n\nThe answer is there."
    assert "42" in model.calls[-1].text


def test_build_only_never_reaches_running_until_it_is_executed(project, in_review):
    give(in_review, "build_only")
    at_stage(in_review, "built")
    assert "Nothing has been run" in in_review.replies(2)[1]
    assert (stages(in_review)[-1], project.statuses(), project.call("GET")["kernel"]) == (
        "built",
        ["idle"] * 2,
        "off",
    )
    in_review.ask("run it")
    at_stage(in_review, "complete")
    assert project.printed() == ["", "42"]


def test_discard_ends_at_cancelled_with_the_notebook_untouched(project, in_review):
    assert give(in_review, "discard")["stage"] == "cancelled"
    give(in_review, "execute", 409)
    assert project.call("GET")["cells"] == []


def test_revise_takes_the_request_and_the_notes_and_an_old_revision_approves_nothing(
    project, in_review, model
):
    plan = in_review.plan()["id"]
    give(in_review, "revise", 422)
    noted = in_review.user.expect(
        200, "PUT", f"/plans/{plan}/notes", {"step": "s2", "text": "No adding", "revision": 1}
    )
    assert noted["document"]["nodes"]["s2"]["note"] == "No adding"
    model.script = analyst(draft=REVISED)
    give(in_review, "revise", text="Start at one")
    in_review.replies(2)
    assert all(
        part in model.calls[-1].text for part in ("Add it up", "Start at one", 'About "Do s2": No adding')
    )
    shown = in_review.plan()["document"]
    assert {id: (node["change"], node["note"]) for id, node in shown["nodes"].items()} == {
        "s1": ("changed", None),
        "s3": ("added", None),
    }
    assert shown["removed"] == ["Do s2"]

    assert give(in_review, "execute", 409, revision=1)["code"] == "stale_revision"
    in_review.say("go ahead", reviewing={"plan": plan, "revision": 1})
    assert "has changed" in in_review.replies(3)[2]
    assert (in_review.plan()["stage"], project.call("GET")["cells"]) == ("review", [])


def test_a_failed_revision_leaves_the_previous_one_reviewable(in_review, model):
    before = in_review.plan()
    model.script = analyst(draft="No idea")
    give(in_review, "revise", text="Change it")
    assert "as it was" in in_review.replies(2)[1]
    after = in_review.plan()
    assert (after["stage"], after["revision"], after["steps"]) == ("review", 1, before["steps"])


def test_a_revision_keeps_the_code_that_a_person_submitted(project, model):
    chat = project.chat()
    assert chat.submit(cell("s1", "x = 'mine'"))["stage"] == "review"
    model.script = analyst(draft=REVISED)
    give(chat, "revise", text="Print it too")
    chat.replies(2)
    assert chat.plan()["document"]["nodes"]["s1"]["sketch"] == "x = 'mine'"


@pytest.mark.parametrize(
    ("text", "verdict", "outcome"),
    [
        ("Looks good, go ahead!", Reply(status=500), "building"),
        ("Splendid", {"reply": "approval"}, "building"),
        ("go ahead, but use a log scale", {"reply": "approval"}, "drafting"),
        ("Plot it too", {"reply": "change"}, "drafting"),
        ("Why twenty?", {"reply": "question"}, None),
        ("go ahead?", {"reply": "approval"}, None),
        ("no, stop", Reply(status=500), None),
        ("hmm, I am unsure", {"reply": "approval"}, None),
        ("ok, but skip the chart", Reply(status=500), "drafting"),
        ("Hm", "Yes, approve", None),
    ],
)
def test_typed_replies_are_verdicts_and_never_start_a_second_plan(in_review, model, text, verdict, outcome):
    model.script = analyst(verdict=verdict, chat="Because.")
    turn = in_review.say(text, plan=True)["turn"]
    until(lambda: [each for each in in_review.state()["messages"] if each["turn"] == turn][1:])
    assert stages(in_review)[2:3] == ([outcome] if outcome else [])
    assert len(in_review.state()["plans"]) == 1
    at_stage(in_review, "complete" if outcome == "building" else "review")


def test_an_approval_typed_before_the_draft_was_seen_approves_nothing(project, model):
    model.script = analyst(draft=Reply(json.dumps(ANALYSIS), gates={0: (drafted := Event())}))
    chat = project.chat()
    chat.say("Add it up", plan=True), chat.say("go ahead", plan=True)
    drafted.set()
    assert "not ready when you wrote that" in chat.replies(2)[1]
    assert [plan["stage"] for plan in chat.state()["plans"]] == ["review"]
    assert [purpose(call) for call in model.calls] == ["draft"]


@pytest.mark.parametrize(
    "text", ["don't go ahead", "not ok", "yes but no", "good grief", "ok?", "run it tomorrow", "thanks"]
)
def test_only_a_bare_approval_needs_no_model(text):
    assert plain_meaning(text) is None


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("¡Sí, por favor!", "execute"),
        ("Oui, c'est bon, merci", "execute"),
        ("Tak, proszę", "execute"),
        ("Oui, mais en euros", "revise"),
        ("Si c'est bon, allez-y", None),
        ("Tak!", None),
        ("No está bien", None),
        ("¿Está bien?", None),
    ],
)
def test_a_bare_approval_is_known_in_other_languages(text, meaning):
    assert plain_meaning(text) == meaning


def test_another_chat_can_approve_in_words_and_a_second_go_ahead_does_nothing(project, in_review):
    other = project.chat()
    other.ask("looks good 👍")
    at_stage(other, "complete")
    assert "No plan is waiting" in in_review.ask("go ahead")
    assert len(project.statuses()) == 2
