"""A timeline says why an agent did what it did."""

from datetime import UTC, datetime, timedelta
from uuid import uuid4

import pytest

from execution.conversations.machine import CONVERSATION
from execution.conversations.uploads import store_upload
from execution.core.vocabulary import Event
from execution.log.rewriting import remove_streams
from execution.models import StoredEvent
from execution.plans import events as e
from execution.plans.commands import FailStep
from execution.plans.machine import PLAN
from execution.timeline.bars import chart_of
from execution.timeline.lines import Logged
from execution.watching import timelines
from tenants.problems import Fault
from tests.support.history import GUIDE, chain

pytestmark = pytest.mark.both_modes


def in_order(text, *parts):
    for part in parts:
        assert part in text, (part, text)
        text = text.partition(part)[2]


def test_a_direct_answer_is_told_in_its_conversation(history, read, admin):
    chat = history.start()
    plan = history.answer(chat, "<script>alert(1)</script>", "Hello there.")

    in_order(
        read(f"conversations/{chat}/"),
        "Turn 1",
        "<script>alert(1)</script>",
        "Model quick-model Endpoint frankfurt Region eu",
        "Routed as a job for one member, writer.",
        "Model chat-model",
        "Hello there.",
    )
    assert "<script>alert" not in admin.get(f"/admin/conversations/{chat}/").text
    assert admin.get(f"/admin/plans/{plan}/").url.startswith(f"/admin/conversations/{chat}/")
    assert "took this up" not in read(f"conversations/{chat}/")
    assert "took this up" in read(f"conversations/{chat}/", all=1)


def test_a_plan_shows_its_rejected_drafts_its_failures_and_any_earlier_state(history, read, admin):
    fault = Fault("unknown_member", "steps[0].member", "There is no member called oracle.")
    plan = history.draft(chat := history.start(), "Compare", chain("Ask around", "Sum up"), fault)
    history.finish(plan, "s0")
    midway = history.head(PLAN, plan).version
    history.report(PLAN, plan, FailStep("s1", "error", "It broke.", worth_retrying=False))

    story = ("A draft was rejected", "steps[0].member There is no member called oracle.", "A first try")
    story += ("“Ask around” is done", "“Sum up” failed", "It broke.")
    in_order(read(f"plans/{plan}/"), "Ended with gaps", *story, "planning-model in eu", "2 calls, 860 tokens")
    in_order(read(f"conversations/{chat}/"), *story, "The reply to turn 1")
    in_order(read(f"plans/{plan}/events/{midway}/"), "Stage Running", "Ask around Done", "Sum up Running")
    in_order(read(f"conversations/{chat}/events/2/"), "Compare", "Turns not yet routed 1")
    for version in (0, 999, 10**30):
        assert admin.get(f"/admin/plans/{plan}/events/{version}/").status_code == 404


def test_the_judges_scores_and_the_evidence_are_shown(history, read):
    chat = history.start(GUIDE)
    history.judge(chat, "What does it cost?", 0.91, 0.12, 0.83)
    history.judge(chat, "Guide me", 0.9, 0.8, 0.7)
    history.accept(chat)
    history.fill(chat, name="Ada")

    in_order(
        read(f"conversations/{chat}/"),
        "Takes several steps 0.91 Wants guidance 0.12 Within the remit 0.83",
        "0.70",
        "A plan was offered.",
        "The user reached “About you”.",
        "“Your name” was ticked, from the form. Value Ada Evidence “it is Ada”",
    )


def test_a_long_conversation_is_read_in_pages_that_miss_nothing(history, read, monkeypatch):
    monkeypatch.setattr(timelines, "TURNS_PER_PAGE", 2)
    chat = history.start(GUIDE)
    for number in (1, 2):
        history.judge(chat, f"Question {number}", 1, number - 1, 1)
    history.accept(chat)
    history.fill(chat, name="Ada")
    history.fill(chat, town="Graz")

    pages = [read(f"conversations/{chat}/", turn=turn) for turn in (1, 3)]
    in_order(pages[0], "Turns 1 to 2 of 5", "Question 1", "Question 2", "A plan was offered")
    in_order(pages[1], "Turn 3", "passed validation", "Turn 4", "“Your name” was ticked")
    assert "Question" not in pages[1]
    assert "Graz" not in pages[1]
    for turn in ("", "99", "-1", "²"):
        in_order(
            read(f"conversations/{chat}/", turn=turn), "Turns 4 to 5", "“Town” was ticked", "is complete"
        )


def test_an_event_without_a_sentence_still_shows(history, read, monkeypatch):
    class MoodGauged(Event, frozen=True):
        type = "mood_gauged"
        mood: str

    monkeypatch.setitem(CONVERSATION.event_types, MoodGauged.type, MoodGauged)
    chat = history.start()
    for version, type in enumerate((MoodGauged.type, "from_a_newer_release"), 2):
        StoredEvent.objects.create(
            stream_id=chat,
            version=version,
            type=type,
            at=datetime.now(UTC),
            actor="engine",
            data={"mood": "calm"},
            commit=uuid4(),
            keyed=False,
        )
    page = read(f"conversations/{chat}/")
    remove_streams([chat])

    in_order(page, "Mood gauged. Mood calm", "From a newer release. Mood calm")


def test_bars_place_each_attempt_and_each_wait_in_time():
    start = datetime(2027, 1, 1, tzinfo=UTC)
    request = e.ApprovalRequested(step="s1", number=1, audience="staff", payload={}, deadline=None)
    events = [
        (0, e.DraftStarted(planner="planning")),
        (1, e.PlanValidated(graph=chain("A", "B", "C"))),
        (1, e.StepStarted(step="s0")),
        (2, e.StepFailed(step="s0", cause="error", error="", retry_in=1)),
        (3, e.StepStarted(step="s0")),
        (5, e.StepSucceeded(step="s0", output="")),
        (5, request),
    ]
    log = [
        Logged(uuid4(), 0, event.type, start + timedelta(seconds=at), "", {}, event) for at, event in events
    ]

    chart = chart_of(log, now=start + timedelta(seconds=10))

    assert {lane.title: ([bar[:3] for bar in lane.bars], lane.took) for lane in chart.lanes} == {
        "Drafting": ([("working", 0, 10)], "1.0 s"),
        "A": ([("failed", 10, 10), ("working", 30, 20)], "3.0 s"),
        "B": ([("waiting", 50, 50)], "5.0 s"),
        "C": ([], "not run"),
    }


def test_only_editors_may_copy_a_generated_plan_that_is_complete(history, person):
    def offered(role, plan):
        return person(role).get(f"/admin/plans/{plan}/").context_data["may_copy"]

    history.judge(chat := history.start(GUIDE), "Guide me", 1, 1, 1)
    generated = history.accept(chat)
    assert not offered("developer", generated)
    history.fill(chat, name="Ada")
    history.fill(chat, town="Graz")
    assert offered("developer", generated)
    assert not offered("viewer", generated)

    published = history.storyline(chat)
    history.fill(chat, name="Ada")
    history.fill(chat, town="Graz")
    assert not offered("admin", published)


def test_a_users_file_is_a_download_for_editors(history, person):
    upload = store_upload(chat := history.start(), "page.html", b"<b>")
    address = f"/admin/conversations/{chat}/files/{upload.id}/"

    assert person("developer").get(address)["Content-Disposition"].startswith("attachment")
    assert person("viewer").get(address).status_code == 403
