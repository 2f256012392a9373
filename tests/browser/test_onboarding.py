"""From an empty console to a working team, with no shell but for the first operator."""

from playwright.sync_api import expect

from tests.support.accounts import PASSWORD, new_email
from tests.support.api import until
from tests.support.axe import serious_findings
from tests.support.navigation import follow
from tests.support.team import script


def test_an_operator_sets_up_a_pinned_tenant_and_its_admin_builds_a_team(page, deployment, model):
    url, operator = deployment.urls[0], new_email()
    page.set_viewport_size({"width": 1440, "height": 900})

    def press(name):
        page.get_by_role("button", name=name, exact=True).click()

    def go(name, role="button"):
        follow(page.get_by_role(role, name=name, exact=True))

    def field(label):
        return page.get_by_label(label, exact=True)

    page.goto(f"{url}/operator/endpoints/new/")
    field("Email").fill(operator)
    field("Password").fill(deployment.run("operator", operator).stdout.strip())
    go("Sign in")
    for label, value in {"Name": "frankfurt", "Address": model.url, "Model": "chat", "Region": "eu"}.items():
        field(label).fill(value)
    go("Save")
    go("Tenants", "link")
    go("Add tenant", "link")
    field("Name").fill("nordic")
    field("Tier").select_option("pro")
    field("Dynamic Planner").check()
    field("Regions").fill("eu")
    for role in ("Chat", "Quick decisions", "Planning"):
        field(role).select_option("frankfurt (eu)")
    go("Save")
    field("Email address").fill(new_email())
    go("Invite")
    invitation = page.locator("#secret").inner_text()
    go("Sign out")

    page.goto(invitation)
    field("Password").fill(PASSWORD)
    field("The same again").fill(PASSWORD)
    go("Accept the invitation")
    field("Name").fill("research")
    go("Add agent")
    expect(page.get_by_text("A team with no member cannot run")).to_be_visible()
    press("Add member")
    field("Name").fill("writer")
    press("Save")
    expect(field("Skill")).to_have_attribute("aria-invalid", "true")
    field("Skill").fill("Writes summaries")

    budget = page.get_by_test_id("budget")
    expect(budget).to_contain_text("35 of 40 runs")
    field("Largest plan").fill("20")
    expect(budget).to_contain_text("65 of 40 runs")
    expect(budget.locator(".ed-bar span").first).to_have_css("background-color", "rgb(224, 154, 26)")
    expect(page.get_by_text("You have unsaved changes. This chat still runs version 1.")).to_be_visible()
    page.get_by_text("Advanced").click()
    assert serious_findings(page) == []
    press("Largest plan: 11")
    expect(budget).to_have_attribute("data-over", "false")
    expect(field("Largest plan")).to_have_value("11")
    press("Save")
    expect(page.get_by_text("This chat runs version 2.")).to_be_visible()

    model.script = script("single", chat="A short summary.")
    page.get_by_role("textbox", name="Message").fill("Sum up the week")
    page.keyboard.press("Enter")
    expect(page.get_by_role("log")).to_contain_text("A short summary.")
    go("Conversations", "link")
    until(lambda: page.reload() and page.get_by_role("row").count())
    expect(page.get_by_role("row").last).to_contain_text("Preview")
    assert page.goto(f"{url}/operator/").status == 403
