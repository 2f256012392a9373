"""Whatever the user, the models and the workers do, nobody gets stuck and every turn gets one reply."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from execution.conversations import commands as talk
from execution.core.machine import Head
from execution.plans import commands as plans
from execution.walks import commands as walks
from execution.walks.position import current
from execution.walks.ticks import Tick
from planning.agents.spec import AgentSpec
from planning.decisions.judge import Scores
from planning.decisions.route import Routing
from planning.graph.validator import validate
from tenants.problems import Fault, WrongStage
from tests.support.scenario import MEMBERS
from tests.support.world import CHAT, World

LEVEL = {"id": "level", "label": "Level", "type": "choice", "options": ["a", "b"]}
NOTE = {"id": "note", "label": "Note", "optional": True}
STEPS = [
    {"id": "ask", "checklist": [LEVEL, NOTE], "expandable": True},
    {
        "id": "left",
        "needs": ["ask"],
        "when": {"item": "level", "equals": "a"},
        "checklist": [NOTE],
        "done_when": "Fine.",
    },
    {"id": "right", "needs": ["ask"], "when": {"item": "level", "equals": "b"}, "member": "service"},
    {"id": "tell", "needs": ["left", "right"], "when": "Is it so?"},
    {"id": "act", "needs": ["tell"], "member": "order"},
    {"id": "bye", "needs": ["act"], "expandable": True},
]
DESERVED = Scores(multi_step=1, wants_guidance=1, in_remit=1)


def guide(**settings):
    return AgentSpec(slug="desk", kind="guide", members=MEMBERS, settings=settings)


def graph(*steps):
    return validate({"title": "Plan", "steps": [{**step, "title": step["id"]} for step in steps]}, guide())


STORYLINE, GENERATED = graph(*STEPS), graph({"id": "only", "checklist": [LEVEL]})
ANSWER = graph({"id": "answer", "member": "writer"})


def tick(value):
    return Tick(value=value, shown=value, evidence=value, source="message", on=date(2026, 5, 1))


def hearings(plan):
    step, ticks = current(plan), plan.walk.ticks
    keys = [(step.id, item.id) for item in step.checklist] if step else []
    keys += [key for key in ticks if key[0] in plan.walk.trail]
    found = [{key: tick(value)} for key in keys for value in "ab" if ticks.get(key) != tick(value)]
    return [
        walks.Hear(states=True, assents=True),
        *(walks.Hear(found=each, states=True) for each in found),
        *(walks.Hear(agrees=each) for each in (True, False) if plan.walk.challenge),
        *(walks.Hear(control=each) for each in ("skip", "back", "leave")),
        walks.Hear(asks=True),
        walks.Hear(doubts=("Which?",)),
        walks.Hear(otherwise="cannot_read"),
    ]


def results(world, stream, work):
    """What the work could come back with. The first is the one that makes progress."""
    match work:
        case talk.RouteTurn(turn):
            answers = (turn, Routing(route="answer"))
            return [
                world.plan("answer", ANSWER, answers=answers, judged=True),
                world.plan("guided", STORYLINE, answers=answers),
            ]
        case talk.JudgeTurn(turn):
            return [talk.RecordJudgement(turn, None), talk.RecordJudgement(turn, DESERVED, "Help")]
        case talk.WeighExpansion():
            return [talk.RecordExpansion(True)]
        case plans.Draft():
            return [
                plans.AcceptDraft(GENERATED),
                plans.RejectDraft((Fault("cycle", "", "No"),), "", True, False),
            ]
        case plans.RunStep(id):
            return [plans.FinishStep(id, "Done"), plans.FailStep(id, "outcome_unknown", "No")]
        case plans.BackOff(id):
            return [plans.RetryStep(id)]
        case plans.AskCondition(id):
            return [
                plans.AnswerCondition(id, True),
                plans.AnswerCondition(id, False),
                plans.FailStep(id, "model_down", "Down", False),
            ]
        case plans.StopWriting():
            return [plans.KeepText("")]
        case walks.Consult("hear"):
            return hearings(world.heads[stream].state)
        case walks.Consult("check"):
            return [walks.CheckCriterion(each) for each in (False, True, None)]
        case walks.Consult("speak"):
            return [walks.Say(None), walks.Say("Words")]


def form_of(world, value="a", **fields):
    card = world.chat.cards["form"].card
    return talk.SubmitForm(card["id"], {field["id"]: tick(value) for field in card["fields"]}, **fields)


def moves(world):
    chat = world.chat
    yield CHAT, talk.PostMessage("Hello")
    yield CHAT, world.plan("guided", STORYLINE)
    if "form" in chat.cards:
        yield from (
            (CHAT, form) for form in (form_of(world), form_of(world, "b"), form_of(world, control="back"))
        )
    if offer := chat.cards.get("offer"):
        yield from [(CHAT, world.plan("guided", accepts=offer.card["id"]))] * 3
        yield CHAT, talk.DeclineOffer(offer.card["id"])
    yield from ((plan, plans.StopTurn()) for plan in chat.plans)
    yield from ((plan, plans.Cancel()) for plan in chat.guides)


def check(world):
    chat = world.chat
    open_guides = [
        id for id, head in world.heads.items() if id != CHAT and head.state.guided and not head.state.ended
    ]
    assert list(chat.guides) == open_guides
    step = current(world.heads[chat.guides[-1]].state) if chat.guides else None
    form = chat.cards.get("form")
    assert (form and (form.card["plan"], form.card["step"])) == (step and (chat.guides[-1], step.id))
    assert not (chat.silent_until and "offer" in chat.cards)
    for id in chat.guides:
        turn = world.heads[id].state.walk.turn
        assert chat.plans.get(id) == (turn and turn.number)


def finish(world):
    """Even with a model that only says no, the form leads to the end."""
    for _ in range(300):
        if work := world.work():
            world.report(*work[0], results(world, *work[0])[0])
        elif world.chat.guides:
            assert not world.chat.plans, "A turn is open, and nothing is working on it."
            if "form" not in world.chat.cards:
                world.tell(CHAT, talk.PostMessage("Again"))
            elif world.heads[world.chat.guides[-1]].state.walk.visit.criterion == "unmet":
                world.tell(CHAT, replace(form_of(world), ticks={}))
            else:
                world.tell(CHAT, form_of(world))
        else:
            return
        check(world)
    raise AssertionError("The walk never ended.")


@settings(max_examples=600)
@given(st.randoms(use_true_random=True), st.sampled_from([3, 40]), st.booleans())
def test_any_walk_keeps_its_cards_true_and_can_be_finished(random, max_runs, always):
    world = World(guide(max_runs=max_runs))
    if always:
        world.tell(CHAT, world.plan("guided", STORYLINE, silent=True))
    for _ in range(random.randrange(60)):
        if not world.move_on(random, lambda stream, work: results(world, stream, work)):
            with suppress(WrongStage):
                world.tell(*random.choice(list(moves(world))))
        check(world)
    finish(world)

    replies = world.events("replied")
    assert sorted(reply.turn for reply in replies) == list(range(1, world.chat.turns + 1))
    assert all(reply.text.strip() for reply in replies)
    acts = Counter(
        stream for stream, event in world.log if event.type == "step_started" and event.step == "act"
    )
    assert set(acts.values()) <= {1}
    for id, head in world.heads.items():
        events = [
            type(each).model_validate_json(each.model_dump_json())
            for stream, each in world.log
            if stream == id
        ]
        assert Head(head.machine, id).after(events) == head


@pytest.mark.parametrize(
    ("gaps", "offered"), [([23], False), ([23, 23], False), ([23, 24], True), ([25], True)]
)
def test_a_decline_holds_until_the_conversation_has_been_idle_for_a_day(gaps, offered):
    world, now = World(guide()), datetime(2026, 5, 1, tzinfo=UTC)

    def lost_user(at):
        world.tell(CHAT, talk.PostMessage("I am lost", at=at))
        while work := world.work():
            choices = results(world, *work[0])
            world.report(*work[0], choices[-1] if isinstance(work[0][1], talk.JudgeTurn) else choices[0])

    lost_user(now)
    world.tell(CHAT, talk.DeclineOffer(world.chat.cards["offer"].card["id"], at=now))
    for hours in gaps:
        lost_user(now := now + timedelta(hours=hours))
    assert ("offer" in world.chat.cards) == offered
