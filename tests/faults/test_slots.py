"""A tenant with one slot: what takes it, what does not, and what a suspension stops."""

import time

import pytest

from tests.support.api import until
from tests.support.model_server import Reply
from tests.support.projects import Project
from tests.support.team import bundle, draft, script, step

pytestmark = pytest.mark.both_modes


@pytest.fixture(scope="module")
def single(deployment, _model, _service):
    acme = bundle(_model.url, _service.url, _model.url, _service.url)["tenants"][0]
    deployment.apply({"tenants": [{**acme, "slug": "single", "max_concurrent": 1}]})
    return deployment.api("single")


def test_extra_plans_wait_their_turn_and_other_tenants_do_not(single, chat, service):
    crowd = single.chat()
    for id in "abcd":
        crowd.submit(step(id, do="hold"))
    until(service.steps)
    chat.submit(step("other"))
    assert chat.replies() == ["other done"]
    time.sleep(0.5)
    assert service.steps() == ["a", "other"]
    waiting = crowd.state()["plans"][-1]["id"]
    assert single.expect(200, "POST", f"/plans/{waiting}/cancel")["stage"] == "cancelled"
    service.gate.set()
    assert crowd.replies(4)[1:] == ["a done", "b done", "c done"]


def test_a_conversation_and_its_plan_do_not_wait_for_each_other(single, deployment, model):
    model.script = script(draft=draft(step("a")))
    chats = [single.chat() for _ in range(3)]
    for chat in chats:
        chat.say("One"), chat.say("Two")
    assert [chat.replies(2) for chat in chats] == [["a done"] * 2] * 3


def test_neither_an_approval_nor_an_idle_kernel_takes_the_slot(single, service):
    (asking := single.chat()).submit(step("pay", member="gated"))
    asking.card("approval")
    (project := Project.of(single)).add("print(1)")
    assert project.run() == ["1"]
    (chat := single.chat()).submit(step("a", do="hold"))
    until(service.steps)
    # Both need it again to go on.
    asking.answer("approval", accept=True)
    project.call("POST", "/run", {"scope": "all"})
    time.sleep(1)
    assert service.steps() == ["a"]
    assert project.statuses() == ["queued"]
    service.gate.set()
    assert (chat.replies(), asking.replies()) == (["a done"], ["pay done"])
    until(lambda: not project.call("GET")["activity"])
    project.call("POST", "/restart")


def test_a_suspended_tenant_starts_no_call_until_it_is_lifted(single, deployment, model, service):
    def suspend(suspended):
        deployment.apply({"tenants": [{"slug": "single", "suspended": suspended}]})

    model.script = script(chat=Reply("Written"))
    chat = single.chat()
    chat.submit(step("a", member="order", do="hold"), step("b", "a"), step("c", "a", member="writer"))
    until(service.steps)
    chat.submit(step("queued"))
    suspend(True)
    service.gate.set()
    time.sleep(1)
    assert (service.steps(), model.calls) == (["a"], [])
    suspend(False)
    until(lambda: chat.user.call("GET", f"/conversations/{chat.id}").status == 200)
    assert sorted(chat.replies(2)) == ["a done\n\nb done\n\nWritten", "queued done"]
    assert sorted(service.steps()) == ["a", "b", "queued"]
