"""Steps start when their inputs are ready, and a failure costs only what depended on it."""

import time

import pytest

from tests.support.api import until
from tests.support.deployment import sql
from tests.support.team import step

pytestmark = pytest.mark.both_modes


def statuses(chat):
    return {each["id"]: each["status"] for each in chat.plan()["steps"]}


def test_a_step_starts_without_waiting_for_its_level_and_a_join_runs_once(chat, service):
    plan = chat.submit(step("a"), step("b", do="hold"), step("c", "a"), step("d", "b", "c"))
    until(lambda: statuses(chat) == {"a": "done", "b": "running", "c": "done", "d": "pending"})
    service.gate.set()
    assert chat.replies() == ["a done\n\nb done\n\nc done\n\nd done"]
    assert sorted(service.steps()) == ["a", "b", "c", "d"]
    assert service.visits[-1].body == {
        "plan": plan["id"],
        "step": "d",
        "request": "A plan",
        "instructions": "",
        "inputs": {"b": "b done", "c": "c done"},
    }


@pytest.mark.parametrize(("agent", "limit"), [("team", 8), ("narrow", 2)])
def test_no_more_steps_run_at_once_than_the_agent_allows(api, service, agent, limit):
    chat = api.chat(agent)
    chat.submit(*(step(f"s{number}", do="hold") for number in range(10)))
    until(lambda: len(service.visits) >= limit)
    time.sleep(0.2)
    assert len(service.visits) == limit
    service.gate.set()
    chat.replies()
    assert set(statuses(chat).values()) == {"done"}


def test_an_error_is_retried_under_the_same_key(chat, service):
    chat.submit(step("a", member="order", do="stumble"), step("b", "a"))
    assert chat.replies() == ["a done\n\nb done"]
    first, second, other = service.visits
    assert first.key == second.key != other.key


def test_a_failure_skips_what_needed_it_and_the_answer_says_what_is_missing(chat, service):
    chat.submit(step("a", do="fail"), step("b", "a"), step("c"))
    (reply,) = chat.replies()
    assert reply.startswith("c done\n\nMissing from this answer:\n- Do a: ")
    plan = chat.plan()
    assert plan["banner"] == "1 of 3 steps completed, 1 failed, 1 skipped"
    assert "status 500" in plan["steps"][0]["error"]
    assert "500" not in str([[each["note"] for each in plan["steps"]], reply])
    assert "error" not in chat.user.expect(200, "GET", f"/plans/{plan['id']}")["steps"][0]


def test_after_a_timeout_only_an_idempotent_member_is_called_again(api, service):
    chat = api.chat("hasty")
    chat.submit(step("safe", do="hold"), step("unsafe", member="order", do="hold"))
    assert "Outcome unknown" in chat.replies()[0]
    assert sorted(service.steps()) == ["safe", "safe", "unsafe"]


def test_an_answer_without_an_output_fails_the_step(chat, service):
    chat.submit(step("a", member="order", do='answer {"result": 1}'))
    chat.replies()
    assert statuses(chat) == {"a": "failed"}
    assert service.steps() == ["a"]


def test_a_private_address_needs_the_operators_grant(deployment, service):
    chat = deployment.api("walled").chat()
    chat.submit(step("a"))
    chat.replies()
    assert statuses(chat) == {"a": "failed"}
    assert service.visits == []


def test_cancel_keeps_finished_work_and_ignores_late_output(chat, service):
    plan = chat.submit(step("a"), step("b", "a", do="hold"), step("c", "b"))
    until(lambda: "b" in service.steps())
    view = chat.user.expect(200, "POST", f"/plans/{plan['id']}/cancel")
    assert (view["stage"], view["actions"]) == ("cancelled", [])
    service.gate.set()
    time.sleep(0.6)
    assert statuses(chat) == {"a": "done", "b": "skipped", "c": "skipped"}
    assert chat.replies()[0].startswith("a done\n\nStopped")
    assert chat.user.expect(200, "POST", f"/plans/{plan['id']}/cancel") == view


def test_many_plans_in_one_conversation_each_get_one_reply(chat, service):
    for _ in range(20):
        chat.submit(step("a", do="hold"))
    until(lambda: len(service.visits) == 20)
    service.gate.set()
    chat.replies(20)
    assert sorted(message["turn"] for message in chat.state()["messages"]) == list(range(1, 21))


@pytest.mark.parametrize(
    ("status", "outcome"), [(201, "done"), (303, "failed"), (400, "failed"), (504, "failed")]
)
def test_a_member_that_may_have_acted_or_will_refuse_again_is_called_once(chat, service, status, outcome):
    chat.submit(step("a", member="order", do=f"status {status}"))
    chat.replies()
    assert (statuses(chat), service.steps()) == ({"a": outcome}, ["a"])


def test_a_host_that_is_taken_away_gets_no_further_step_of_a_running_plan(deployment, chat, service):
    chat.submit(step("a", do="hold"), step("b", "a"))
    until(service.steps)
    change = "UPDATE tenants_tenant SET private_hosts = %s WHERE slug = 'acme'"
    sql(deployment, change, "[]")
    try:
        service.gate.set()
        chat.replies()
    finally:
        sql(deployment, change, '["127.0.0.1"]')
    assert service.steps() == ["a"]
