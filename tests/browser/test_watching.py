"""An admin finds a conversation, learns why it went as it did, approves a step, and erases the user."""

from zipfile import ZipFile

from playwright.sync_api import expect

from tests.support.api import until
from tests.support.axe import serious_findings
from tests.support.guides import DESERVED, USUAL
from tests.support.navigation import follow
from tests.support.team import draft, script, step


def test_an_admin_follows_a_user_from_search_to_erasure(page, deployment, api, model, service):
    def look():
        assert serious_findings(page) == []

    def open_page(name):
        follow(page.get_by_role("navigation", name="Site").get_by_role("link", name=name, exact=True))

    def press(name):
        follow(page.get_by_role("button", name=name, exact=True))

    model.script = script(**USUAL | {"judge": DESERVED})
    guided = api.chat("desk", user="watched")
    guided.say("Please guide me through the papers")
    guided.answer("offer", accept=True)
    guided.answer("form", action="leave")
    steps = step("find", do="stumble"), step("refund", "find", member="guarded")
    model.script = script(draft=[draft(step("find", member="oracle")), draft(*steps)])
    chat = api.chat(user="watched")
    chat.say("My kettle arrived in smithereens")
    chat.card("approval")

    email = "watcher@acme.example"
    password = deployment.run("person", "acme", email, "--role", "admin", "--reset-password").stdout.strip()
    page.set_viewport_size({"width": 1440, "height": 900})
    page.goto(f"{deployment.urls[0]}/admin/approvals/")
    page.get_by_label("Email").fill(email)
    page.get_by_label("Password").fill(password)
    press("Sign in")
    request = page.locator("section", has_text="smithereens")
    expect(request).to_contain_text("find done")
    look()
    follow(request.get_by_role("button", name="Approve"))
    chat.replies()
    assert service.steps() == ["find", "find", "refund"]

    open_page("Conversations")
    page.get_by_role("searchbox", name="Search").fill("Smithereens")
    press("Search")
    found = page.get_by_role("link", name="My kettle arrived")
    until(lambda: page.reload() and found.count())
    look()
    follow(found)
    expect(page.get_by_text("A draft was rejected")).to_be_visible()
    look()
    follow(page.get_by_role("link", name="A drafted plan").first)
    expect(page.get_by_role("row", name="Do find").get_by_role("img")).to_have_count(2)
    look()
    follow(page.get_by_role("listitem").filter(has_text="waits for approval by staff").get_by_role("link"))
    expect(page.get_by_role("listitem").filter(has_text="Do refund")).to_contain_text("Waiting")
    look()

    for name, words in (("Usage", "Model calls"), ("Offers and drop-outs", "Offers made")):
        open_page(name)
        expect(page.get_by_text(words).first).to_be_visible()
        look()

    open_page("Users' data")
    look()
    page.get_by_role("textbox", name="User").fill("watched")
    press("Find their data")
    with page.expect_download() as download:
        page.get_by_role("button", name="Export as a ZIP archive").click()
    assert {name.partition("/")[0] for name in ZipFile(download.value.path()).namelist()} == {
        chat.id,
        guided.id,
    }
    look()
    page.get_by_label("I understand").check()
    press("Erase for good")
    expect(page.get_by_text("The audit trail has this as")).to_be_visible()
    api.expect(404, "GET", f"/conversations/{chat.id}")
