"""The workspace: signing in, the four verdicts, a failed node, and two chats with a killed worker."""

import pytest
from playwright.sync_api import expect

from tests.support.projects import CSV, analyst, document, sketch

pytestmark = pytest.mark.both_modes


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def open_project(page, deployment):
    email = "analyst@acme.example"
    password = deployment.password_of(email)
    page.set_viewport_size({"width": 1400, "height": 900})
    page.goto(f"{deployment.urls[0]}/workspace/")
    page.get_by_label("Email").fill(email)
    page.get_by_label("Password").fill(password)
    page.keyboard.press("Enter")
    page.get_by_role("textbox", name="Project name").fill("Sales")
    button(page, "Create project").click()
    page.get_by_role("switch", name="Plan").click()


def request_plan(page):
    # A plan that is already in the first snapshot counts as an old one, and its tab is not opened.
    expect(page.get_by_test_id("connection")).to_have_text("Connected")
    page.get_by_role("textbox", name="Message").fill("Add it up")
    page.keyboard.press("Enter")
    canvas = page.get_by_test_id("plan-canvas").filter(visible=True)
    expect(canvas.get_by_test_id("badge")).to_have_text("Ready for review")
    return canvas


def test_revise_then_execute_with_a_failed_node(page, deployment, model, tmp_path):
    model.script = analyst()
    open_project(page, deployment)
    page.get_by_role("tab", name="Files").click()
    (upload := tmp_path / "sales.csv").write_bytes(CSV)
    page.get_by_label("Upload files").set_input_files(upload)
    expect(page.get_by_test_id("file")).to_contain_text("sales.csv")
    canvas = request_plan(page)

    canvas.locator("[data-testid=node][data-step=s2]").click()
    page.get_by_role("textbox", name="Note").fill("Show a table")
    button(page, "Save note").click()
    expect(page.get_by_text("Saved for the next revision")).to_be_visible()
    expect(button(page, "Save note")).to_be_disabled()
    button(canvas, "Execute").click()
    expect(button(page, "Execute anyway")).to_be_visible()
    page.keyboard.press("Escape")

    table = "from IPython.display import HTML\nHTML('<b>Total</b><img src=x onerror=\"window.ran=1\">')"
    steps = sketch("s1", "1 / 0"), sketch("s2", "print('never')", "s1"), sketch("s3", table)
    model.script = analyst(draft=document(*steps))
    button(canvas, "Revise").click()
    button(page, "Send revision").click()
    expect(canvas.get_by_test_id("node")).to_have_count(3)
    button(page.get_by_test_id("plan-card"), "Execute").click()
    expect(canvas.get_by_test_id("badge")).to_have_text("Complete", timeout=60_000)
    for index, status in enumerate(("failed", "skipped", "done")):
        expect(canvas.get_by_test_id("node").nth(index)).to_have_attribute("data-status", status)
    expect(page.get_by_test_id("plan-card").get_by_test_id("banner")).to_have_text(
        "1 of 3 steps completed, 1 failed, 1 skipped"
    )

    page.get_by_role("tab", name="Notebook").click()
    expect(page.get_by_test_id("output")).to_contain_text(["ZeroDivisionError", "Total"])
    assert page.evaluate("window.ran") is None


@pytest.mark.parametrize(
    ("verdict", "badge", "cells"), [("Build only", "Cells built", 2), ("Discard", "Cancelled", 0)]
)
def test_verdicts_that_run_nothing(page, deployment, model, verdict, badge, cells):
    model.script = analyst()
    open_project(page, deployment)
    button(request_plan(page), verdict).click()
    expect(page.get_by_test_id("plan-card").get_by_test_id("badge")).to_have_text(badge)
    page.reload()
    expect(page.get_by_role("switch", name="Plan")).to_be_checked()
    page.get_by_role("tab", name="Notebook").click()
    expect(page.locator("[data-testid=cell][data-status=idle]")).to_have_count(cells)


def test_another_chat_resumes_a_build_whose_worker_was_killed(page, deploy, model):
    once = "import os, time\ntime.sleep(0 if os.path.exists('go') else 60)\nprint(x)"
    model.script = analyst(draft=document(sketch("s1", "x = 5"), sketch("s2", once, "s1")))
    with deploy() as deployment:
        open_project(page, deployment)
        button(request_plan(page), "Execute").click()
        other = page.context.new_page()
        other.goto(page.url)
        button(other, "New chat").click()
        card = other.get_by_test_id("plan-card")
        expect(card.get_by_test_id("banner")).to_have_text("Step 2 of 2: Do s2", timeout=60_000)
        expect(other.get_by_text("analyst@acme.example is").first).to_be_attached()

        deployment.engine.kill(), deployment.engine.wait()
        deployment.restart_engine()
        expect(button(page.get_by_test_id("plan-card"), "Resume build")).to_be_enabled()
        api = deployment.api("acme")
        api.expect(
            200, "PUT", f"/projects/{api.expect(200, 'GET', '/projects')['results'][0]['id']}/files/go", b"1"
        )
        button(card, "Resume build").click()
        expect(page.get_by_test_id("plan-card").get_by_test_id("badge")).to_have_text(
            "Complete", timeout=60_000
        )
        page.get_by_role("tab", name="Notebook").click()
        expect(page.locator("[data-testid=cell][data-status=done]")).to_have_count(2)
        expect(page.get_by_test_id("cell")).to_have_count(2)
