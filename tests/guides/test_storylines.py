"""Walking a storyline through the API."""

import copy

import pytest

from tests.support.api import until
from tests.support.guides import INTAKE
from tests.support.model_server import Reply
from tests.support.team import purpose

pytestmark = pytest.mark.both_modes


def ticks(chat):
    items = (item for step in chat.plan()["steps"] for item in step["checklist"])
    return {item["id"]: (item["value"], item["evidence"], item["source"]) for item in items if item["done"]}


def test_a_storyline_is_walked_by_message_form_and_file(api, model, answers):
    chat = api.chat("intake", locale="de")
    assert [field["id"] for field in chat.card("form")["fields"]] == ["name"]
    answers(evidence={"name": "ada lovelace"})
    assert chat.ask("Ich bin Ada Lovelace") == "Go on, please."
    assert chat.plan()["banner"] == "Schritt 2 von 2: Papers"
    spoken = [call for call in model.calls if call.stream][-1].text
    assert "Collect the papers." in spoken
    assert "Your name: Ada Lovelace" in spoken
    assert "Ask for the name." not in spoken

    file = chat.upload("C:%5Cscans%5Cpass.pdf", b"%PDF")
    problem = chat.answer(
        "form", 422, values={"passport": "X1", "issued": "bald", "scan": "nope", "other": 1}
    )
    assert [fault["place"] for fault in problem["faults"]] == ["values.issued", "values.scan", "values.other"]
    assert chat.answer("form", values={"passport": "X1", "issued": "03.04.2021", "scan": file}) == {
        "cards": []
    }
    assert chat.settled() == "Damit ist „Getting started“ abgeschlossen."
    assert ticks(chat) == {
        "name": ("Ada Lovelace", "Ada Lovelace", "message"),
        "passport": ("X1", "X1", "form"),
        "issued": ("2021-04-03", "03.04.2021", "form"),
        "scan": (file, "pass.pdf", "file"),
    }
    assert chat.plan()["values"]["papers"] == {"passport": "X1", "issued": "2021-04-03", "scan": file}
    assert "judge" not in map(purpose, model.calls)


@pytest.mark.parametrize(
    ("text", "quote"),
    [
        ("I'll send the passport tomorrow", "passport tomorrow"),
        ("Is X123 a valid passport number?", "X123"),
        ("My passport is at home", "My passport is at home"),
        ("Here it is", "X123"),
        ("I have the passport number", "the passport number"),
    ],
)
def test_a_promise_a_question_or_the_models_say_so_ticks_nothing(api, answers, text, quote):
    chat = api.chat("intake", context={"name": "Ada"})
    answers(evidence={"passport": quote})
    chat.ask(text)
    assert ticks(chat) == {"name": ("Ada", "Ada", "context")}
    assert chat.card("form")["step"] == "papers"


def test_an_ambiguous_date_is_asked_about(api, answers):
    chat = api.chat("intake", context={"name": "Ada"})
    answers(evidence={"issued": "03/04/2021"})
    reply = chat.ask("It was issued on 03/04/2021")
    assert "3 April 2021" in reply
    assert "4 March 2021" in reply
    assert "issued" not in ticks(chat)


@pytest.mark.parametrize(
    ("reply", "name"),
    [
        ("yes", "Grace"),
        ("no", "Ada"),
        ("It's Grace", "Grace"),
        ("Hm", "Ada"),
        ("No, Grace is my sister", "Ada"),
        ("Grace was a typo", "Ada"),
    ],
)
def test_a_contradiction_is_challenged_and_can_be_corrected(api, answers, reply, name):
    chat = api.chat("intake", context={"name": "Ada"})
    answers(evidence=[{"name": "Grace"}, {}])
    assert "Earlier you gave “Ada” for Your name" in chat.ask("My name is Grace")
    assert ticks(chat)["name"][0] == "Ada"
    chat.ask(reply)
    assert ticks(chat)["name"][0] == name
    assert chat.card("form")["step"] == "papers"


def test_a_side_question_gets_an_answer_and_moves_nothing(api, answers):
    chat = api.chat("intake")
    answers(chat="It costs 300 euros.")
    card = chat.card("form")
    assert chat.ask("What does registration cost?").startswith(
        "It costs 300 euros.\n\nSource: Prices\n\n**About you**"
    )
    assert chat.card("form") == card


def test_the_whole_walk_works_with_the_model_down(api, model):
    model.script = lambda call: Reply(status=500)
    chat = api.chat("intake")
    assert "the form still works" in chat.ask("I am Ada")
    first = chat.card("form")
    chat.answer("form", values={"name": "Ada"})
    assert "Passport number, Date of issue, Scan (optional)" in chat.settled()
    chat.user.expect(
        409, "POST", f"/conversations/{chat.id}/cards/{first['id']}", {"values": {"name": "Eve"}}
    )
    assert "back at “About you”" in chat.ask("go back")
    chat.answer("form", accept=True)
    chat.settled()
    assert "skip Scan" in chat.ask("skip")
    assert "can't be skipped" in chat.ask("skip")
    assert chat.ask("leave") == "You have left “Getting started”."
    assert (chat.plan()["stage"], chat.state()["cards"]) == ("cancelled", [])


def test_a_message_starts_a_storyline_that_branches_on_a_members_result(api, service, answers):
    answers(storyline={"storyline": "refund"}, evidence={"reason": "it leaks"})
    chat = api.chat("desk")
    assert chat.ask("I want my money back, it leaks") == "pay done\n\nThat completes “Refund”."
    plan = chat.plan()
    assert [step["status"] for step in plan["steps"]] == ["done", "done", "done", "skipped"]
    assert (plan["notice"], ticks(chat)["ours"]) == (None, ("yes", "Yes", "member"))
    assert service.visits[-1].body["inputs"] == {"why": '{"reason":"it leaks"}', "check": "Yes"}
    assert chat.state()["cards"] == []


def test_an_unmet_criterion_holds_the_step_but_traps_nobody(api, service, answers):
    answers(condition={"answer": "no"})
    chat = api.chat("desk")
    chat.staff.expect(201, "POST", f"/conversations/{chat.id}/storylines/refund")
    chat.staff.expect(409, "POST", f"/conversations/{chat.id}/storylines/intake")
    chat.answer("form", values={"reason": "Just so"})
    assert "may not be finished" in chat.settled()
    assert service.visits == []
    chat.answer("form", accept=True)
    assert "That completes" in chat.settled()
    assert [event["data"]["outcome"] for event in chat.events("criterion_checked")] == ["unmet", "overridden"]


def test_stop_ends_a_reply_but_not_the_plan(api, answers):
    answers(chat=Reply("One moment. I am thinking hard", hang_after=4))
    chat = api.chat("intake")
    with chat.listen() as socket:
        chat.say("Hello")
        socket.next_of("delta")
        socket.send(type="cancel")
        assert socket.reply()["text"] == "One moment.\n\nStopped before it was finished."
        answers()
        socket.send(type="card", card=socket.snapshot["cards"][0]["id"], values={"name": "Ada"})
        socket.reply()
    assert socket.seen("cards")[0][0]["step"] == "papers"


def test_people_under_way_stay_on_their_version(deployment, answers):
    def publish(storyline):
        agent = {"slug": "desk", "kind": "guide", "storylines": [{**storyline, "start": "always"}]}
        deployment.apply({"tenants": [{"slug": "versions", "agents": [agent]}]})

    publish(INTAKE), publish(INTAKE)
    api = deployment.api("versions")
    early, edited = api.chat("desk"), copy.deepcopy(INTAKE)
    edited["steps"][1]["title"] = "Documents"
    publish(edited)
    late = api.chat("desk")
    for chat, version, title in ((early, "intake@1", "Papers"), (late, "intake@2", "Documents")):
        chat.answer("form", values={"name": "Ada"})
        assert (chat.plan()["storyline"], chat.card("form")["title"]) == (version, title)


def test_a_teams_step_is_skipped_when_its_condition_is_answered_no(chat, service, answers):
    answers(condition=[{"answer": "no"}])
    first = {"id": "a", "title": "A", "member": "service"}
    chat.submit(
        first,
        {**first, "id": "b", "needs": ["a"], "when": "Is it urgent?"},
        {**first, "id": "c", "needs": ["a", "b"]},
    )
    assert until(chat.replies) == ["a done\n\nc done"]


NOTICE = {"id": "warn", "kind": "guided", "title": "Warning", "instructions": "Say that we will charge."}
CHARGE = {"id": "charge", "title": "Charge", "member": "order", "needs": ["warn"]}


def test_a_notice_is_passed_only_by_assent(api, service, answers):
    chat = api.chat("desk")
    chat.submit(NOTICE, CHARGE)
    chat.settled()
    for text in ("No, I do not agree", "I am lost"):
        chat.ask(text)
    assert service.visits == []
    assert chat.ask("ok").startswith("charge done")


def test_a_result_without_its_value_takes_no_branch_and_waits_for_another_try(api, service, answers):
    blocked = {"id": "blocked", "label": "Blocked", "type": "choice", "options": ["yes", "no"]}
    lookup = {"id": "warn", "title": "Check", "member": "service", "checklist": [blocked]}
    chat = api.chat("desk")
    chat.submit(lookup, CHARGE)
    assert "nothing is lost" in chat.settled()
    assert (chat.plan()["stage"], set(service.steps())) == ("running", {"warn"})
    assert len({visit.key for visit in service.visits}) == 1


def test_a_bare_typed_value_needs_no_model(api, answers):
    answers(evidence=Reply(status=500))
    chat = api.chat("intake", context={"name": "Ada", "passport": "X1"})
    chat.ask("3 April 2021")
    assert ticks(chat)["issued"] == ("2021-04-03", "3 April 2021", "message")
