"""A real Chromium, which fails a test on any script error or breach of a page's policy."""

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.api import PATIENCE
from tests.support.browser import chromium_path

expect.set_options(timeout=PATIENCE * 1000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium_path())


@pytest.fixture
def page(browser):
    page, errors = browser.new_context().new_page(), []
    page.on("pageerror", lambda error: errors.append(error))

    def note_breach(line):
        # Chromium reports a handler in a cell's HTML as soon as it is parsed, though it is then dropped.
        from_a_cell = "inline event handler" in line.text and "/workspace/" in page.url
        if "Content Security Policy" in line.text and not from_a_cell:
            errors.append(line.text)

    page.on("console", note_breach)
    yield page
    page.context.close()
    assert errors == []


@pytest.fixture
def open_chat(page, deployment):
    def open_chat(agent, tenant="acme"):
        page.goto(f"{deployment.urls[0]}/chat/#key={deployment.api(tenant, 'client').secret}&agent={agent}")

        def say(text):
            page.get_by_role("textbox", name="Message").fill(text)
            page.keyboard.press("Enter")

        return say

    return open_chat
