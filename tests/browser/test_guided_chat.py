"""The chat page, from an offer through a nested plan and back to its parent."""

import pytest
from playwright.sync_api import expect

from tests.support.guides import USUAL
from tests.support.team import script

pytestmark = pytest.mark.both_modes


def test_from_offer_to_nested_plan_to_resumed_parent_with_a_reload(page, open_chat, model, tmp_path):
    model.script = script(**USUAL | {"evidence": {"name": "Ada Lovelace"}})
    open_plan = page.locator("[data-testid=plan][data-stage=running]")
    open_chat("intake")("I am Ada Lovelace")
    expect(open_plan.get_by_test_id("banner")).to_have_text("Step 2 of 2: Papers")
    page.get_by_role("button", name="Yes, guide me").click()

    for _ in ("before the reload", "after it"):
        expect(open_plan.get_by_test_id("banner")).to_have_text("Step 1 of 1: Locate the passport")
        expect(page.get_by_test_id("parent")).to_contain_text("Getting started")
        page.reload()

    page.get_by_label("Passport number").fill("X123")
    page.get_by_role("button", name="Submit").click()
    expect(open_plan.get_by_test_id("banner")).to_have_text("Step 2 of 2: Papers")
    ticked = open_plan.locator("[data-testid=item][data-done=true]")
    expect(ticked).to_contain_text(["Ada Lovelace", "X123"])

    (scan := tmp_path / "scan.png").write_bytes(b"\x89PNG")
    page.get_by_label("Date of issue").fill("2021-04-03")
    page.get_by_label("Scan").set_input_files(scan)
    page.get_by_role("button", name="Submit").click()
    expect(page.get_by_test_id("message").last).to_contain_text("That completes “Getting started”.")
    expect(page.get_by_test_id("card")).to_have_count(0)
