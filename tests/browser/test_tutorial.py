"""The tutorial, followed as it is printed. Only its ports and its model are the test's own."""

import os
import re
import subprocess
import sys
import urllib.request
from contextlib import suppress

from playwright.sync_api import expect

from tests.support.api import until
from tests.support.deployment import PLANLOOM
from tests.support.manual import FENCED, PAGES
from tests.support.ports import free_port
from tests.support.team import draft, script, step


def test_the_tutorial_ends_in_a_working_planner(page, deployment, model, tmp_path, request):
    deployment.apply(
        {"endpoints": [{"name": "demo", "api": "openai", "base_url": model.url, "model": "chat"}]}
    )
    plan = draft(step("a", member="stock"), step("b", "a", member="writer"))
    model.script = script(draft=plan, chat=lambda call: f"Offer: {re.search('3 lemon cakes', call.text)[0]}")
    port = free_port()
    site = f"http://127.0.0.1:{port}"
    text = re.sub(r"\b9000\b", str(port), PAGES["docs/tutorial.md"])
    blocks = FENCED.findall(text.replace("http://127.0.0.1:8000", deployment.urls[0]))
    _, make_key, start_site, add_admin, add_review = (code for language, code in blocks if language == "sh")

    def run(code):
        env = deployment.env | {"PATH": f"{PLANLOOM.parent}:{os.environ['PATH']}"}
        return subprocess.check_output(["bash", "-ec", code], cwd=tmp_path, env=env, text=True)

    def is_up():
        with suppress(OSError), urllib.request.urlopen(site):
            return True

    for _, code in blocks:
        if named := re.match(r"(?:#|<!--) (\w+\.\w+)", code):
            (tmp_path / named[1]).write_text(code)
    key, html = run(make_key).split()[-1], tmp_path / "index.html"
    html.write_text(html.read_text().replace("KEY", key))
    server = subprocess.Popen([sys.executable, start_site.split()[1]], cwd=tmp_path)
    request.addfinalizer(lambda: (server.kill(), server.wait()))
    until(is_up)

    page.goto(site)
    page.get_by_role("button", name="See what is in stock").click()
    expect(page.get_by_test_id("message").last).to_contain_text("Offer: 3 lemon cakes")

    password = run(add_admin).split()[-1]
    assert dict(blocks)["text"] in run(add_review)
    page.get_by_role("textbox", name="Message").fill("And another")
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Execute")).to_be_visible()

    page.goto(f"{deployment.urls[0]}/admin/")
    page.get_by_label("Email").fill("you@example.com")
    page.get_by_label("Password").fill(password)
    page.keyboard.press("Enter")
    expect(page.get_by_role("link", name="Conversations").first).to_be_visible()
