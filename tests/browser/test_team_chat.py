"""The chat page, following a team's turn."""

import json
from threading import Event

import pytest
from playwright.sync_api import expect

from tests.support.model_server import Reply
from tests.support.team import draft, script, step

pytestmark = pytest.mark.both_modes


def test_the_page_follows_a_plan_through_a_reload_to_its_answer(page, open_chat, model, service):
    plan = draft(step("a"), step("b", "a", do="hold"), step("c", "b", member="writer"))
    model.script = script(
        draft=Reply(json.dumps(plan), gates={0: (drafted := Event())}),
        chat="**Bold** <img src=x onerror=alert(1)>",
    )
    open_chat("team")("Look it up, then write")
    expect(page.get_by_test_id("badge")).to_have_text("Drafting plan")
    drafted.set()

    for _ in ("before the reload", "after it"):
        expect(page.get_by_test_id("banner")).to_have_text("Step 2 of 3: Do b")
        expect(page.get_by_test_id("badge")).to_have_text("Running")
        expect(page.get_by_role("progressbar")).to_have_attribute("aria-valuenow", "1")
        expect(page.get_by_test_id("step")).to_have_count(3)
        for index, status in enumerate(("done", "running", "pending")):
            expect(page.get_by_test_id("step").nth(index)).to_have_attribute("data-status", status)
        page.reload()

    service.gate.set()
    expect(page.get_by_test_id("badge")).to_have_text("Complete")
    expect(page.get_by_test_id("message")).to_have_count(2)
    answer = page.get_by_test_id("message").last
    expect(answer.locator("strong")).to_have_text("Bold")
    expect(answer).to_contain_text("<img src=x")


def test_a_reply_streams_and_can_be_stopped(page, open_chat, model):
    model.script = script("single", chat=Reply("One two three", gates={0: (heard := Event())}, hang_after=2))
    open_chat("team")("Count")
    # The first message does not wait for the socket, and pieces are not stored for one that opens late.
    expect(page.get_by_test_id("connection")).to_have_text("Connected")
    heard.set()
    expect(page.get_by_test_id("streaming")).to_contain_text("One two")
    page.get_by_role("button", name="Stop").click()
    expect(page.get_by_test_id("message").last).to_contain_text("Stopped before it was finished.")
    expect(page.get_by_test_id("streaming")).to_have_count(0)
