"""The plan's rules, one at a time."""

import heapq
import re

import pytest

from execution.core.orders import MAX_LAPSES, LeaseLost
from execution.core.vocabulary import Claim, Release
from execution.plans import commands as c
from execution.plans.reply import reply
from execution.wording import LANGUAGES
from tenants.problems import WrongStage
from tests.support.scenario import plan_of
from tests.support.team import step


def test_an_uneven_plan_takes_as_long_as_its_critical_path():
    seconds = {"a": 0.1, "b": 1, "c": 1, "d": 0}
    plan = plan_of(step("a"), step("b"), step("c", "a"), step("d", "b", "c")).claimed()
    now, ends, started = 0, [], []
    while not plan.state.ended:
        for id in {work.step for work in plan.work} - set(started):
            started.append(id)
            heapq.heappush(ends, (now + seconds[id], id))
        now, id = heapq.heappop(ends)
        plan.driven(c.FinishStep(id, id))
    assert now == pytest.approx(1.1)
    assert plan.state.runs["d"].attempts == 1


def test_nothing_begins_until_a_driver_has_the_lease():
    plan = plan_of(step("a"))
    assert plan.head.due
    assert plan.work == []
    assert plan.claimed().happened == ["claimed", "step_started a"]
    assert not plan.head.due


def test_a_held_stream_cannot_be_claimed_unless_its_holder_is_known_to_be_gone():
    plan = plan_of(step("a")).claimed("w1")
    assert plan.when(Claim("w2")).happened == []
    assert plan.when(Claim("w2", replacing="w0")).happened == []


def test_an_old_lease_is_refused():
    plan = plan_of(step("a")).claimed("w1").claimed("w2")
    with pytest.raises(LeaseLost):
        plan.when(c.FinishStep("a", "late"), lease=1)


def test_a_takeover_repeats_only_what_is_safe_to_repeat():
    plan = plan_of(step("a"), step("b", member="order")).claimed("w1").claimed("w2")
    assert plan.happened == ["claimed", "step_requeued a", "step_failed b", "step_started a"]


def test_a_plan_that_keeps_killing_its_workers_is_given_up():
    plan = plan_of(step("a"))
    for number in range(MAX_LAPSES + 2):
        assert not plan.state.ended
        plan.claimed(f"w{number}")
    assert "interrupted too many times" in reply(plan.state)


def test_orderly_handovers_never_add_up_to_giving_up():
    plan = plan_of(step("a"))
    for number in range(MAX_LAPSES * 3):
        plan.claimed(f"w{number}").driven(Release())
    assert plan.head.due


def test_a_driver_that_is_winding_down_begins_nothing():
    plan = plan_of(step("a"), step("b", "a")).claimed().driven(c.FinishStep("a", "x"), winding_down=True)
    assert plan.happened == ["step_succeeded a", "released"]
    assert plan.head.due


def test_backoff_doubles_and_honours_retry_after_up_to_a_cap():
    plan, waits = plan_of(step("a"), retries=4).claimed(), []
    for retry_after in (0, 0, 7, 3600):
        waits.append(plan.driven(c.FailStep("a", "error", "Busy", retry_after=retry_after)).work[0].seconds)
        plan.driven(c.RetryStep("a"))
    assert waits == [0.5, 1, 7, 30]


def test_at_the_budget_the_reply_is_made_from_what_is_done():
    plan = plan_of(step("a"), step("b", "a"), max_runs=1).claimed().driven(c.FinishStep("a", "Found it"))
    assert reply(plan.state).startswith("Found it\n\nThis turn used up its budget of 1 runs")


def test_an_ended_plan_cannot_be_cancelled():
    plan = plan_of(step("a")).claimed().driven(c.FinishStep("a", "x"))
    with pytest.raises(WrongStage):
        plan.when(c.Cancel())


def test_a_cancel_during_composition_waits_for_the_text_shown():
    plan = plan_of(step("a"), composition_prompt="Sum up.").claimed().driven(c.FinishStep("a", "x"))
    assert plan.when(c.Cancel()).work == [c.StopWriting()]
    assert reply(plan.driven(c.KeepText("So far")).state) == "So far\n\nx\n\nStopped before it was finished."


def test_an_output_that_was_cut_off_is_marked():
    plan = plan_of(step("a", member="writer")).claimed().driven(c.FinishStep("a", "Half", cut_off=True))
    assert "Cut off" in reply(plan.state)
    assert "Cut off" in plan.head.view()["steps"][0]["note"]


def test_a_models_step_title_stays_text_in_the_reply():
    plan = plan_of({**step("a"), "title": "[Click](http://x)"}, retries=0).claimed()
    assert r"\[Click\](http://x)" in reply(plan.driven(c.FailStep("a", "error", "No")).state)


def test_every_language_has_every_sentence_with_the_same_blanks():
    english, *others = (
        {key: set(re.findall(r"\{\w+\}", text)) for key, text in words.items()}
        for words in LANGUAGES.values()
    )
    assert others == [english] * (len(LANGUAGES) - 1)


def test_a_retry_that_the_budget_prevents_is_reported_as_such():
    plan = plan_of(step("a"), max_runs=1).claimed().driven(c.FailStep("a", "error", "No"))
    assert plan.state.reason == "budget"


@pytest.mark.parametrize("max_runs", [2, 40])
def test_a_repeating_step_keeps_its_last_pass_when_it_is_cut_short(max_runs):
    plan = plan_of({**step("a"), "until": "Good?"}, max_passes=3, max_runs=max_runs).claimed()
    plan.driven(c.FinishStep("a", "First try")).driven(c.AnswerCondition("a", False))
    if not plan.state.ended:
        plan.when(c.Cancel())
    assert reply(plan.state).startswith("First try")
    assert plan.state.reason == ("budget" if max_runs == 2 else "cancelled")


@pytest.mark.parametrize("question", ["when", "until"])
def test_a_step_whose_question_went_unanswered_is_not_planned_around(question):
    plan = plan_of({**step("a", member="order"), question: "So?"}, replans=1, max_passes=2).claimed()
    if question == "until":
        plan.driven(c.FinishStep("a", "Ordered"))
    assert plan.driven(c.FailStep("a", "error", "Unreadable", worth_retrying=False)).state.ended
