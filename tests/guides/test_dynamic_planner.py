"""Offers, consent, drafting and nesting."""

import json
from itertools import pairwise
from threading import Event

import pytest

from tests.support.api import until
from tests.support.guides import DESERVED, SUBPLAN
from tests.support.model_server import Reply
from tests.support.team import purpose

pytestmark = pytest.mark.both_modes

LOST = "I want to start a company and I am lost"


def judgements(chat, count=1):
    until(lambda: len(chat.events("judged", of_plan=False)) >= count)
    return [event["data"]["scores"] for event in chat.events("judged", of_plan=False)]


def test_consent_precedes_drafting_and_code_bounds_each_step(api, model, answers):
    answers(judge=DESERVED)
    chat = api.chat("desk")
    chat.ask(LOST)
    assert judgements(chat) == [{"multi_step": 1, "wants_guidance": 1, "in_remit": 1}]
    chat.ask("Yes, make the plan")
    assert "draft" not in map(purpose, model.calls)
    judgements(chat, 2)

    chat.answer("offer", accept=True)
    assert chat.card("form")["title"] == "Locate the passport"
    chat.settled()
    (drafting,) = [call for call in model.calls if purpose(call) == "draft"]
    assert all(part in drafting.text for part in (LOST, "form a company", "300 euros"))
    assert drafting.body["model"] == "planning"
    assert "Guarantee neither an approval nor a price" in model.calls[-1].text


def test_the_reply_does_not_wait_for_the_judge(api, answers):
    answers(judge=Reply(json.dumps(DESERVED), gates={0: (judged := Event())}))
    chat = api.chat("desk")
    chat.ask(LOST)
    assert chat.state()["cards"] == []
    judged.set()
    assert chat.card("offer")


@pytest.mark.parametrize(
    "judge",
    [
        "Probably yes",
        Reply(status=500),
        {"multi_step": "yes"},
        *({**DESERVED, name: "no"} for name in DESERVED),
    ],
)
def test_without_three_readable_yeses_there_is_a_reply_and_no_offer(api, answers, judge):
    answers(judge=judge)
    chat = api.chat("desk")
    assert chat.ask(LOST) == "Go on, please."
    judgements(chat)
    assert chat.state()["cards"] == []


def test_one_decline_silences_offers_of_every_kind(api, model, answers):
    answers(judge=DESERVED)
    chat = api.chat("desk", context={"name": "Ada"})
    chat.ask(LOST)
    chat.answer("offer", accept=False)
    chat.ask(LOST)
    chat.staff.expect(201, "POST", f"/conversations/{chat.id}/storylines/intake")
    until(lambda: chat.events("expansion_weighed", of_plan=False))
    assert [card["kind"] for card in chat.state()["cards"]] == ["form"]
    assert [purpose(call) for call in model.calls].count("judge") == 1


@pytest.mark.parametrize("tenant", ["backed", "walled"], ids=["switched off", "switched on but free"])
def test_offers_need_the_pro_tier_and_the_switch(deployment, model, answers, tenant):
    answers(judge=DESERVED)
    api = deployment.api(tenant)
    api.chat("desk").ask(LOST)
    chat = api.chat("intake", context={"name": "Ada"})
    until(lambda: chat.events("expansion_weighed", of_plan=False))
    assert [card["kind"] for card in chat.state()["cards"]] == ["form"]
    assert "judge" not in map(purpose, model.calls)


def test_switching_off_withdraws_offers_and_lets_running_plans_finish(deployment, answers):
    answers(judge=DESERVED)
    models = {role: role for role in ("chat", "quick", "planning")}
    tenant = {
        "slug": "fickle",
        "tier": "pro",
        "models": models,
        "agents": [{"slug": "desk", "kind": "guide"}],
    }
    deployment.apply({"tenants": [{**tenant, "features": {"dynamic_planner": True}}]})
    api = deployment.api("fickle")
    running, offered = api.chat("desk"), api.chat("desk")
    running.ask(LOST), offered.ask(LOST)
    running.answer("offer", accept=True)
    running.card("form"), offered.card("offer")
    deployment.apply({"tenants": [{"slug": "fickle", "features": {"dynamic_planner": False}}]})
    offered.answer("offer", accept=True)
    assert "no longer make a plan" in offered.replies(2)[1]
    assert offered.state()["plans"] == []
    running.answer("form", values={running.card("form")["fields"][0]["id"]: "X1"})
    assert running.plan()["stage"] == "complete"


def test_a_draft_outside_the_remit_is_invalid_and_the_parent_goes_on(api, model, answers):
    answers(remit={"subject": "holidays", "fit": "unrelated"})
    chat = api.chat("intake", context={"name": "Ada"})
    chat.answer("offer", accept=True)
    assert "could not make a valid plan" in chat.replies()[0]
    drafts = [call.text for call in model.calls if purpose(call) == "draft"]
    assert ["lies outside the remit" in text for text in drafts] == [False, True]
    assert [(card["kind"], card["step"]) for card in chat.state()["cards"]] == [("form", "papers")]


def test_a_generated_plan_may_be_a_long_chain_but_cannot_call_a_member(api, service, answers):
    answers(
        draft={"title": "Long", "steps": [{**SUBPLAN["steps"][0], "kind": "agent", "member": "order"}] * 8}
    )
    chat = api.chat("intake", context={"name": "Ada"})
    chat.answer("offer", accept=True)
    chat.replies()
    assert [step["member"] for step in chat.plan()["steps"]] == [None] * 8


def test_cancelling_a_parent_takes_its_subplan_along(api, answers):
    chat = api.chat("intake", context={"name": "Ada"})
    chat.answer("offer", accept=True)
    chat.replies()
    chat.user.expect(200, "POST", f"/plans/{chat.plan()['parent']}/cancel")
    state = chat.state()
    assert ([plan["stage"] for plan in state["plans"]], state["cards"]) == (["cancelled"] * 2, [])
    parent = next(plan for plan in state["plans"] if plan["parent"] is None)
    assert state["messages"][-1]["text"] == f"You have left “{parent['title']}”."


def test_a_nested_plan_survives_a_restart_and_the_parent_resumes_with_its_ticks(deploy, answers):
    with deploy() as deployment:
        chat = deployment.api("acme").chat("intake", user="ada")
        chat.answer("form", values={"name": "Ada"})
        chat.settled()
        chat.answer("offer", accept=True)
        chat.replies(2)
        until(deployment.is_idle)
        before = chat.state()
        assert [plan["steps"][-1]["status"] for plan in before["plans"]] == ["waiting", "running"]
        deployment.engine.kill()
        deployment.engine.wait()
        deployment.restart_engine()

        with chat.listen() as stayed:
            assert stayed.snapshot == {"type": "snapshot", **before}
            answers(evidence=lambda call: dict.fromkeys(call.schema["properties"], "X123"))
            chat.say("It is X123")
            assert stayed.reply()["text"] == "That completes “Find your papers”.\n\nGo on, please."
        with chat.listen() as returned:
            views = {view["id"]: view for view in stayed.seen("plan")}
            assert [views[plan["id"]] for plan in returned.snapshot["plans"]] == returned.snapshot["plans"]
            assert returned.snapshot["cards"] == stayed.seen("cards")[-1]
        assert all(a != b for a, b in pairwise(stayed.frames))

        parent, subplan = returned.snapshot["plans"]
        assert (subplan["stage"], subplan["parent"]) == ("complete", parent["id"])
        assert [(card["kind"], card["step"]) for card in returned.snapshot["cards"]] == [("form", "papers")]
        assert [item["value"] for step in parent["steps"] for item in step["checklist"]] == [
            "Ada",
            "X123",
            None,
            None,
        ]
