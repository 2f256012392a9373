"""The console and the account pages in a browser: their scripts, and their accessibility."""

import uuid

from playwright.sync_api import expect

from tests.support.accounts import PASSWORD, new_email
from tests.support.axe import serious_findings
from tests.support.navigation import follow


def test_an_operator_assigns_in_bulk_and_an_invited_admin_makes_a_key(page, deployment):
    url, name, email = deployment.urls[0], f"n{uuid.uuid4().hex[:8]}", new_email()
    findings = []

    def press(label, role="button"):
        """Each page is checked as it is left, so also with what was typed and refused on it."""
        findings.extend(serious_findings(page))
        follow(page.get_by_role(role, name=label, exact=True).first)

    def fill(**values):
        for label, value in values.items():
            page.get_by_label(label.replace("_", " "), exact=True).fill(value)

    page.goto(f"{url}/accounts/login/")
    fill(Email=email, Password=deployment.run("operator", email).stdout.strip())
    press("Sign in")
    page.goto(f"{url}/operator/endpoints/new/")
    fill(Name=name, Address="http://127.0.0.1:1/v1", Model="small", Region="us")
    press("Save")
    press("Tenants", "link")
    press("Add tenant", "link")
    fill(Name=name, Regions="eu")
    press("Save")
    fill(Email_address=new_email())
    press("Invite")
    invitation = page.locator("#secret").inner_text()

    page.goto(f"{url}/operator/assignments/?q={name}")
    page.get_by_label("Tick every tenant").check()
    page.get_by_label("Endpoint to set").select_option(f"{name} (us)")
    press("Set and save")
    expect(page.get_by_role("alert")).to_contain_text("outside the tenant's regions")
    for title in ("Residency", "Billing", "Health", "Operators", "Audit trail", "Account"):
        press(title, "link")
    press("Sign out")

    page.goto(invitation)
    fill(Password=PASSWORD, The_same_again=PASSWORD)
    press("Accept the invitation")
    press("People", "link")
    press("API keys", "link")
    fill(Name="Shop")
    press("Make key")
    page.get_by_role("button", name="Copy").click()
    assert page.evaluate("getSelection().toString()").startswith("pl_server_")
    page.once("dialog", lambda question: question.dismiss())
    page.get_by_role("button", name="Revoke Shop").click()
    page.once("dialog", lambda question: question.accept())
    press("Revoke Shop")
    expect(page.get_by_text("There are no keys yet")).to_be_visible()
    assert findings + serious_findings(page) == []
