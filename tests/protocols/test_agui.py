"""AG-UI, with the real `@ag-ui/client` under Node against the running server."""

import json
import subprocess
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from pathlib import Path

import pytest

from planloom.asgi import REQUEST_THREADS
from planloom.demo.programs import NODE, locate
from realtime.agui.projection import Projection
from tests.security.wire import call
from tests.support.api import until
from tests.support.deployment import sql
from tests.support.guides import USUAL
from tests.support.manual import example
from tests.support.model_server import Reply
from tests.support.team import draft, script, step

pytestmark = pytest.mark.both_modes

DRIVER = Path(__file__).parents[2] / "frontend" / "scripts" / "agui.js"
RUNNING = '"stage":"running"'
EMPTY = {"threadId": "t", "runId": "r", "messages": []}


class Ran:
    def __init__(self, events, error, warnings, messages):
        assert not warnings
        self.events, self.error, self.messages = events, error, messages
        self.outcome = events[-1].get("outcome", {}) if events else {}
        self.interrupts = self.outcome.get("interrupts", [])
        self.said = [(each["role"], each["content"]) for each in messages if each["role"] != "activity"]

    def activities(self, kind):
        return [each["content"] for each in self.messages if each.get("activityType") == kind]


@pytest.fixture(scope="module")
def run():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([locate(NODE), DRIVER], **pipes) as node:

        def run(chat=None, text=None, *resume, query="", **more):
            if chat:
                url = f"{chat.user.sockets}/api/v1/conversations/{chat.id}/ag-ui{query}"
                more = {"url": url, "secret": chat.user.secret, "threadId": chat.id, **more}
            print(json.dumps({"text": text, "resume": resume, **more}), file=node.stdin, flush=True)
            return Ran(**json.loads(node.stdout.readline()))

        yield run
        node.kill()


def resolved(interrupt, **payload):
    return {"interruptId": interrupt["id"], "status": "resolved", "payload": payload}


def cancelled(interrupt):
    return {"interruptId": interrupt["id"], "status": "cancelled"}


def open_run(stack, chat, body=EMPTY):
    connection = stack.enter_context(
        closing(HTTPConnection(chat.user.url.removeprefix("http://"), timeout=30))
    )
    headers = {"Authorization": f"Bearer {chat.user.secret}"}
    connection.request("POST", f"/api/v1/conversations/{chat.id}/ag-ui", json.dumps(body), headers)
    response = connection.getresponse()
    assert response.status == 200
    return response


def last_event(response):
    return json.loads(response.read().rpartition(b"data: ")[2])


def test_a_thread_streams_replies_and_shows_its_plan(run, api, model, service):
    thread = {"url": f"{api.url}/api/v1/agents/team/ag-ui?user=ann", "secret": api.secret}
    thread["threadId"] = str(uuid.uuid4())
    model.script = script("small_talk", quick=Reply("Hello to you too", piece_delay=0.3))
    first = run(text="Hi", **thread)
    assert (first.error, first.outcome) == (None, {"type": "success"})
    assert sum(event["type"] == "TEXT_MESSAGE_CONTENT" for event in first.events) > 1

    model.script = script(draft=draft(step("a"), step("b", "a")))
    second = run(text="Look it up", **thread)
    assert second.said[:3] == [("user", "Hi"), ("assistant", "Hello to you too"), ("user", "Look it up")]
    assert [role for role, _ in second.said[3:]] == ["assistant"]
    (plan,) = second.activities("plan")
    assert (plan["stage"], plan["progress"]["done"]) == ("complete", 2)
    assert service.url not in str(second.events)
    assert not {"output", "error"} & plan["steps"][0].keys()
    chat = api.expect(200, "GET", f"/conversations/{first.events[0]['metadata']['conversation']}")
    assert len(chat["messages"]) == 4


def test_a_long_reply_that_is_read_from_the_log_comes_whole(run, chat):
    chat.submit(step("a", do=f"answer {json.dumps({'output': (long := 'Long. ' * 200 + 'End.')})}"))
    chat.replies()
    assert run(chat).said == [("assistant", long)]


def test_approvals_interrupt_and_only_a_yes_is_consent(run, chat, model, service):
    model.script = script(draft=draft(*(step(id, member="gated") for id in "abc")))
    asked = {each["metadata"]["card"]["step"]: each for each in run(chat, "Pay").interrupts}
    assert asked.keys() == set("abc")

    with ExitStack() as stack:
        assert len(last_event(open_run(stack, chat))["outcome"]["interrupts"]) == 3
    answers = [resolved(asked["a"], approved=True), cancelled(asked["c"])]
    assert "resume[2].payload.approved" in run(chat, None, *answers, resolved(asked["b"])).error
    assert not service.visits

    done = run(chat, None, *answers, resolved(asked["b"], approved=False))
    assert (done.outcome["type"], service.steps()) == ("success", ["a"])
    again = run(chat, None, resolved(asked["b"], approved=True), resolved({"id": "review:x"}))
    assert [event["name"] for event in again.events if event["type"] == "CUSTOM"] == ["answer_unused"] * 2
    assert (again.said, service.steps()) == (done.said, ["a"])


def test_a_review_is_an_interrupt_and_a_discard_ends_as_cancelled(run, api, model, service):
    model.script = script(draft=draft(step("a"), step("b")))
    for verdict, outcome in (("discard", "cancelled"), ("execute", "success")):
        chat = api.chat("reviewed")
        (review,) = run(chat, "Look it up").interrupts
        wordless = run(chat, None, resolved(review, verdict="execute"), resolved(review, verdict="revise"))
        assert "resume[1].payload.text" in wordless.error
        assert not service.visits
        assert run(chat, None, resolved(review, verdict=verdict)).outcome == {"type": outcome}
    assert sorted(service.steps()) == ["a", "b"]


def test_a_form_is_an_interrupt_and_its_checklist_an_activity(run, api, model):
    model.script = script(**USUAL)
    chat = api.chat("intake")
    (form,) = run(chat).interrupts
    assert form["responseSchema"]["properties"]["values"]["properties"].keys() == {"name"}
    assert run(chat, "What is this for?", cancelled(form)).said[-1][1].startswith("Go on, please.")
    filled = run(chat, None, resolved(chat.card("form"), values={"name": "Ada"}))
    who, papers = filled.activities("checklist")
    assert (who["status"], who["items"][0]["value"], papers["status"]) == ("done", "Ada", "running")
    assert filled.interrupts[0]["metadata"]["card"]["step"] == "papers"


def test_a_sub_plans_form_ends_the_run_though_its_parent_is_open(run, api, model):
    model.script = script(**USUAL)
    chat = api.chat("intake")
    asked = run(chat, None, resolved(chat.card("form"), values={"name": "Ada"})).interrupts
    form, offer = asked
    for payload in ({}, {"values": {"issued": "never"}}):
        refused = run(chat, None, resolved(offer, approved=True), resolved(form, **payload))
        assert "resume[1].payload" in refused.error
    assert [card["id"] for card in chat.state()["cards"]] == [form["id"], offer["id"]]
    (inner,) = run(chat, None, cancelled(form), resolved(offer, approved=True)).interrupts
    assert inner["message"] == "Locate the passport"


def test_a_run_lasts_while_the_kernel_builds(run, api, model):
    model.script = script(report="It printed 2.")
    chat = api.chat("analyst", project=api.expect(201, "POST", "/projects", {"name": "P"})["id"])
    chat.submit({"id": "a", "title": "Add", "code": "print(1 + 1)"})
    (review,) = run(chat).interrupts
    ran = run(chat, None, resolved(review, verdict="execute"))
    assert (ran.outcome["type"], ran.activities("plan")[0]["stage"]) == ("success", "complete")
    assert len(ran.said) == len(chat.state()["messages"])


def test_an_offer_that_follows_the_reply_is_part_of_the_run(run, api, model):
    judge = json.dumps(dict.fromkeys(("multi_step", "wants_guidance", "in_remit"), "yes"))
    model.script = script(**USUAL | {"judge": Reply(judge, delay=0.3)})
    chat = api.chat("desk")
    (offer,) = run(chat, "Walk me through forming a company").interrupts
    (form,) = run(chat, None, resolved(offer, approved=True)).interrupts
    assert (offer["reason"], form["reason"]) == ("confirmation", "input_required")


def test_a_run_that_a_limit_stops_ends_as_cancelled(run, api, model, service):
    model.script = script(draft=draft(step("a"), step("b", "a")))
    assert run(api.chat("thrifty"), "Look it up").outcome == {"type": "cancelled"}


@pytest.mark.parametrize("agent", ["team", "reviewed"])
def test_aborting_stops_the_work(run, api, model, service, agent):
    model.script = script(draft=draft(step("a", do="hold"), step("b", "a")))
    chat, stop = api.chat(agent), {"abortOn": RUNNING}
    for review in run(chat, "Look it up", **stop).interrupts:
        run(chat, None, resolved(review, verdict="execute"), **stop)
    until(lambda: chat.plan()["stage"] == "cancelled", explain=chat.plan)


def test_a_run_that_only_watches_stops_the_work_if_its_address_says_so(run, chat, service):
    chat.submit(step("a", do="hold"))
    run(chat, query="?on_close=stop", abortOn=RUNNING)
    until(lambda: chat.plan()["stage"] == "cancelled", explain=chat.plan)


def test_the_work_outlasts_a_run_that_lets_it_continue_and_one_that_watches(run, chat, model, service):
    model.script = script(draft=draft(step("a", do="hold"), step("b", "a")))
    assert run(chat, "Look it up", query="?on_close=continue", abortOn=RUNNING).outcome == {}
    until(service.steps)
    assert run(chat, abortOn=RUNNING).outcome == {}
    service.gate.set()
    assert (run(chat).outcome, service.steps()) == ({"type": "success"}, ["a", "b"])


def test_leaving_does_not_withdraw_what_waits_for_staff(run, chat, model):
    model.script = script(draft=draft(step("a", member="guarded")))
    waiting = {"abortOn": '"status":"waiting"'}
    for text in ("Refund me", None):
        assert run(chat, text, **waiting).outcome == {}
    time.sleep(0.3)
    assert [card["kind"] for card in chat.state()["cards"]] == ["approval"]
    run(chat, query="?on_close=stop", **waiting)
    until(lambda: chat.plan()["stage"] == "cancelled", explain=chat.plan)


def test_leaving_does_not_stop_a_turn_that_began_elsewhere(run, chat, model, service):
    model.script = script("small_talk", quick="Hello")
    chat.submit(step("a", do="hold"))
    until(service.steps)
    assert run(chat, "Hi", abortOn=RUNNING).outcome == {}
    time.sleep(0.3)
    service.gate.set()
    assert chat.replies(2) == ["a done", "Hello"]


def test_the_manuals_example_approves_an_order(chat, model, service):
    model.script = script(draft=draft(step("a"), step("b", "a", member="gated")))
    given = json.dumps([chat.user.url, chat.id, chat.user.secret])
    program = f"const [server, id, token] = {given}, confirm = () => true;\n{example('docs/ag-ui.md', 'js')}"
    command = [locate(NODE), "--input-type=module"]
    subprocess.run(command, input=program, text=True, cwd=DRIVER.parent, check=True, timeout=60)
    assert service.steps() == ["a", "b"]


def test_a_run_waits_for_staff_and_shows_nothing_of_their_card(run, api, chat, service):
    plan = chat.submit(step("a", member="guarded", do="Refund 40"))["id"]
    card = chat.card("approval")
    assert "403" in run(chat, None, resolved(card, approved=True), secret=api.secret, threadId="staff").error
    with ExitStack() as stack:
        response = open_run(stack, chat)
        api.expect(200, "POST", f"/plans/{plan}/approvals/1", {"accept": True})
        sent = response.read().decode()
    assert ("a done" in sent, '"success"' in sent, "Refund 40" in sent) == (True, True, False)


def test_open_runs_hold_no_thread_and_end_with_their_key(deployment, service):
    key = deployment.api("acme")
    chat = key.chat()
    chat.submit(step("a", member="guarded"))
    chat.card("approval")
    with ExitStack() as stack:
        runs = [open_run(stack, chat) for _ in range(REQUEST_THREADS + 8)]
        until(key.is_healthy)
        sql(deployment, "DELETE FROM tenants_apikey WHERE id = (SELECT max(id) FROM tenants_apikey)")
        assert {last_event(each)["code"] for each in runs} == {"revoked"}


def test_one_thread_started_twice_at_once_is_one_conversation(api, model):
    path = f"/api/v1/agents/team/ag-ui?user={(user := uuid.uuid4().hex)}"
    with ThreadPoolExecutor(4) as threads:
        answers = list(threads.map(lambda _: call(api.url, "POST", path, api.secret, EMPTY), range(4)))
    assert [answer.status for answer in answers] == [200] * 4
    assert len(api.expect(200, "GET", f"/conversations?user={user}")["results"]) == 1


def test_bad_input_and_foreign_pages_are_refused_before_the_stream(chat):
    def refusal(body=EMPTY, method="POST", query="", **headers):
        path = f"/api/v1/conversations/{chat.id}/ag-ui{query}"
        return call(chat.user.url, method, path, chat.user.secret, body, **headers).body["code"]

    def saying(content):
        return EMPTY | {"messages": [{"id": "1", "role": "user", "content": content}]}

    assert refusal(Origin="https://elsewhere.example") == "origin_refused"
    assert refusal(method="GET") == "method_not_allowed"
    assert refusal(saying("x" * 16_001)) == "too_large"
    assert {refusal(each) for each in ({"threadId": "t"}, saying("\x00"), saying([{"type": "image"}]))} == {
        "invalid"
    }
    assert refusal(query="?on_close=stpo") == "invalid"
    assert chat.state()["messages"] == []


def test_a_reply_that_starts_over_is_put_right_by_a_snapshot():
    projection = Projection({"messages": [], "plans": [], "cards": []})
    reply = {"seq": 2, "turn": 1, "role": "assistant", "text": "Right", "client_id": None}
    frames = [{"type": "delta", "turn": 1, "index": 0, "text": text} for text in ("Wrong", "Ri")]
    events = [
        each
        for frame in (*frames, {"type": "message", "message": reply})
        for each in projection.events(frame)
    ]
    assert [event["type"].rpartition("_")[2] for event in events] == ["START", "CONTENT", "END"]
    assert [each["content"] for each in next(projection.closing())["messages"]] == ["Right"]
