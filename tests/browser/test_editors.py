"""The agent and storyline editors."""

import pytest
from playwright.sync_api import expect

from tests.support.accounts import new_email
from tests.support.axe import serious_findings
from tests.support.guides import DESERVED, USUAL
from tests.support.model_server import Reply
from tests.support.navigation import follow
from tests.support.team import script


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


@pytest.fixture
def admin(page, deployment):
    email = "developer@acme.example"
    password = deployment.password_of(email, "--role", "developer")
    page.set_viewport_size({"width": 1440, "height": 900})
    page.goto(f"{deployment.urls[0]}/admin/agents/")
    page.get_by_label("Email").fill(email)
    page.get_by_label("Password").fill(password)
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Add an agent")).to_be_visible()
    return page


def test_a_guide_gets_knowledge_and_a_storyline_that_is_previewed_and_published(admin, api, model, tmp_path):
    model.script, page = script(**USUAL), admin
    page.get_by_role("radio", name="Guide").check()
    page.get_by_label("Name").fill("returns")
    follow(button(page, "Add agent"))
    page.get_by_role("link", name="Knowledge").click()
    (tmp_path / "Hours.md").write_bytes(b"\xef\xbb\xbfOpen\r\ndaily")
    (tmp_path / "Old.txt").write_bytes("Café".encode("cp1252"))
    page.get_by_label("Add text or Markdown files").set_input_files(sorted(tmp_path.iterdir()))
    expect(page.get_by_role("alert")).to_contain_text("not UTF-8 text: Old.txt")
    button(page, "Save").click()
    expect(page.get_by_text("Saved as version 2")).to_be_visible()
    page.get_by_text("Hours", exact=True).click()
    expect(page.get_by_label("Text", exact=True)).to_have_value("Open\ndaily")

    page.get_by_role("link", name="Storylines").click()
    page.get_by_label("Title").fill("Send it back")
    page.get_by_label("Name").fill("back")
    button(page, "Add storyline").click()
    button(page, "Add step").click()
    page.get_by_label("Step title").fill("Your order")
    button(page, "Add item").click()
    page.get_by_label("Label").fill("Price")
    page.get_by_label("Type").select_option("number")
    page.get_by_label("Expandable").check()
    button(page, "Add step").click()
    page.get_by_label("Step title").fill("Insure it")
    page.get_by_label("Applies").select_option("test")
    page.get_by_label("Above").fill("100")
    page.get_by_label("Below").fill("50")
    nodes = page.get_by_test_id("node")
    expect(nodes).to_contain_text(["Expandable", "1 fault"])
    expect(page.get_by_role("region", name="Step")).to_contain_text("can never be reached")
    expect(button(page, "Publish")).to_be_disabled()
    assert serious_findings(page) == []

    page.get_by_label("Below").fill("")
    nodes.first.click()
    page.get_by_label("Step id").fill("order")
    button(page, "Preview").click()
    expect(page.get_by_role("complementary", name="Preview").get_by_label("Price")).to_be_visible()
    button(page, "Publish").click()
    expect(page.get_by_text("Version 1 is published")).to_be_visible()
    view = api.expect(201, "POST", f"/conversations/{api.chat('returns').id}/storylines/back")
    assert [(step["id"], step["needs"]) for step in view["steps"]] == [("order", []), ("step2", ["order"])]


def test_the_second_of_two_editors_is_told_and_chooses(admin):
    first, second = admin, admin.context.new_page()
    first.get_by_label("Name").fill("shared")
    follow(button(first, "Add agent"))
    expect(first.get_by_text("A team with no member cannot run")).to_be_visible()
    second.goto(first.url)
    for page, steps in ((first, "3"), (second, "4")):
        page.get_by_label("Largest plan").fill(steps)
    button(first, "Save").click()
    expect(first.get_by_text("Saved as version 2")).to_be_visible()

    button(second, "Save").click()
    expect(second.get_by_role("alert")).to_contain_text("saved version 2 while you were editing")
    button(second, "Keep mine, to save over theirs").click()
    button(second, "Save").click()
    expect(second.get_by_text("Saved as version 3")).to_be_visible()
    expect(second.get_by_label("Largest plan")).to_have_value("4")


def test_one_click_turns_a_generated_plan_into_a_draft_storyline(admin, deployment, model):
    model.script = script(**{**USUAL, "judge": DESERVED})
    admin.get_by_role("radio", name="Guide").check()
    admin.get_by_label("Name").fill("papers")
    follow(button(admin, "Add agent"))
    expect(admin.get_by_text("Saved as version 1")).to_be_visible()
    chat = deployment.api("acme").chat("papers")
    chat.ask("I want to start a company and I am lost")
    chat.answer("offer", accept=True)
    form = chat.card("form")
    chat.settled()
    chat.answer("form", values={form["fields"][0]["id"]: "X1"})
    chat.settled()

    admin.goto(f"{deployment.urls[0]}/admin/plans/{form['plan']}/")
    button(admin, "Make a draft storyline").click()

    expect(admin.get_by_test_id("node")).to_contain_text(["Locate the passport"])
    expect(button(admin, "Publish")).to_be_enabled()


def test_the_settings_say_what_the_operators_test_call_found(page, deployment, model):
    model.script = lambda call: Reply("Bad request", status=400) if "temperature" in call.body else "ready"
    tenant = {
        "slug": "fussy",
        "tier": "pro",
        "features": {"dynamic_planner": True},
        "models": {"quick": "fussy", "planning": "fussy"},
        "agents": [{"slug": "desk", "kind": "guide"}],
    }
    endpoint = {"name": "fussy", "api": "openai", "base_url": model.url, "model": "chat"}
    deployment.apply({"endpoints": [endpoint], "tenants": [tenant]})
    password = deployment.run("operator", email := new_email()).stdout.strip()
    deployment.run("person", "fussy", email, "--role", "viewer")
    page.goto(f"{deployment.urls[0]}/operator/endpoints/?q=fussy")
    page.get_by_label("Email").fill(email)
    page.get_by_label("Password").fill(password)
    page.keyboard.press("Enter")
    follow(page.get_by_role("link", name="fussy"))
    follow(button(page, "Make a test call"))
    expect(page.get_by_text("left out of every call")).to_be_visible()

    page.goto(f"{deployment.urls[0]}/admin/agents/desk/")

    # Once for quick decisions, and once for the Dynamic Planner.
    expect(page.get_by_text("fussy ignores JSON schemas")).to_have_count(2)
    expect(page.get_by_text("fussy takes no temperature, so none is sent")).to_have_count(2)
    expect(page.get_by_label("Largest plan")).to_be_disabled()
