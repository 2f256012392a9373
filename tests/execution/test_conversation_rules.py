"""The conversation's rules."""

from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st

from execution.conversations import commands as c
from execution.conversations.machine import CONVERSATION
from execution.conversations.rules import MAX_WAITING
from execution.core.vocabulary import Report
from planning.decisions.route import Routing
from tenants.problems import TooFast
from tests.support.scenario import Scenario, team

ids = count()


def conversation():
    return Scenario(CONVERSATION, c.StartConversation("team", None, None, {}))


def start_plan(turn=None):
    answers = turn and (turn, Routing(route="plan"))
    return c.StartPlan(
        plan=f"p{next(ids)}", agent=team(), route="plan", request="Go", graph=None, answers=answers
    )


def test_a_message_waits_for_the_turn_before_it():
    chat = conversation().when(c.PostMessage("One"), c.PostMessage("Two")).claimed().driven(start_plan(1))
    assert chat.happened == ["routed", "plan_announced", "released"]
    assert not chat.head.due
    assert chat.when(c.EndTurn(1, "Done")).head.due


def test_a_route_that_lost_the_race_with_a_cancel_starts_nothing():
    chat = conversation().when(c.PostMessage("One"), c.PostMessage("Two")).claimed()
    (work,) = chat.work
    chat.driven(c.CancelRouting()).driven(Report(work, start_plan(1)))
    assert chat.state.plans == {}


def test_the_queue_has_a_limit():
    chat = conversation().when(*[c.PostMessage("Hi")] * MAX_WAITING)
    with pytest.raises(TooFast):
        chat.when(c.PostMessage("One more"))


@given(
    st.lists(
        st.sampled_from(["post", "post", "submit", "route", "fail", "end", "cancel", "crash"]), max_size=60
    )
)
def test_every_turn_gets_one_reply_and_messages_are_answered_in_order(moves):
    chat = conversation()
    for move in [*moves, *["route", "end"] * len(moves)]:
        if chat.head.due or move == "crash":
            chat.claimed(f"w{next(ids)}")
        match move, chat.work, chat.state.plans:
            case "post", _, _:
                chat.when(c.PostMessage("Hi"))
            case "submit", _, _:
                chat.when(start_plan())
            case "cancel", _, _:
                chat.when(c.CancelRouting())
            case "route", [work], _:
                chat.driven(start_plan(work.turn))
            case "fail", [work], _:
                chat.driven(c.FailRouting(work.turn, "Down", "Sorry", worth_retrying=True))
            case "end", _, plans if plans:
                chat.when(c.EndTurn(max(plans.values()), "Done"))
    asked = [event.turn for event in chat.log if event.type == "message_received"]
    answered = [event.turn for event in chat.log if event.type == "replied"]
    assert sorted(answered) == list(range(1, chat.state.turns + 1))
    assert [turn for turn in answered if turn in asked] == asked
    assert [event.seq for event in chat.log if hasattr(event, "seq")] == list(
        range(1, chat.state.messages + 1)
    )
