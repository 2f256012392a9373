"""The widget, and the packed client, on another site."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.support.api import until
from tests.support.axe import come_to_rest, serious_findings
from tests.support.guides import USUAL
from tests.support.host_site import HostSite
from tests.support.manual import example, examples_on
from tests.support.packed import packed_client
from tests.support.projects import Project, analyst
from tests.support.team import draft, script, step
from tests.support.tokens import claims_of, expiring

PHONE = {"width": 375, "height": 667}
RECORD_SOCKETS = """
window.sockets = [];
window.WebSocket = class extends WebSocket { constructor(url) { super(url); sockets.push(this); } };
"""


@pytest.fixture(scope="module")
def _site(deployment):
    with HostSite(deployment.urls[0]) as site:
        site.key = deployment.run("key", "acme", "--role", "client", "--origin", site.url).stdout.strip()
        yield site


@pytest.fixture
def site(_site):
    _site.script_source = _site.planloom
    return _site


@pytest.fixture
def visit(page, site):
    def visit(attributes):
        site.markup = f"<planloom-chat {attributes}></planloom-chat>"
        page.goto(site.url)

    return visit


def say(page, text):
    page.get_by_role("textbox", name="Message").fill(text)
    page.keyboard.press("Enter")


def test_a_plan_runs_inline_through_a_lost_socket_untouched_by_the_page(page, site, visit, model, service):
    plan = draft(step("a"), step("b", do="hold"), step("c", "a", "b", member="writer"))
    model.script = script(draft=plan, chat="**Bold** &amp; done")
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    page.add_init_script(RECORD_SOCKETS)
    visit(f'client-key="{site.key}" agent="team"')
    say(page, "Look it up")
    expect(page.get_by_role("progressbar")).to_have_attribute("aria-valuenow", "1")
    untouched = {"font-size": "13px", "font-style": "normal", "text-transform": "none", "text-indent": "0px"}
    for name, value in untouched.items():
        expect(page.get_by_test_id("banner")).to_have_css(name, value)
    expect(page.get_by_test_id("plan")).to_have_css("border-radius", "8px")

    assert not [url for url in fetched if "Graph" in url]
    page.get_by_role("button", name="Flow chart").click()
    expect(page.get_by_test_id("node")).to_have_count(3)
    expect(page.locator(".react-flow__node").first).to_have_css("position", "absolute")
    assert [url for url in fetched if "Graph" in url]
    assert serious_findings(page) == []

    page.evaluate("sockets[0].close()")
    service.gate.set()
    expect(page.get_by_test_id("message").last.locator("strong")).to_have_text("Bold")
    expect(page.get_by_test_id("message")).to_contain_text(["Look it up", "Bold & done"])
    expect(page.get_by_test_id("message")).to_have_count(2)
    assert page.evaluate(
        "[sockets.length, document.styleSheets.length + document.adoptedStyleSheets.length]"
    ) == [2, 1]
    page.evaluate("document.querySelector('planloom-chat').setAttribute('theme', 'dark')")
    expect(page.locator(".pl-chat")).to_have_css("background-color", "rgb(21, 23, 27)")
    expect(page.get_by_test_id("node").first).to_have_css("background-color", "rgb(29, 32, 37)")
    assert serious_findings(page) == []


def test_the_launcher_works_by_keyboard_and_fills_a_phone(page, site, visit, model):
    model.script = script(**USUAL)
    site.script_source = "'nonce-fixed'"
    calls = []
    page.on("request", lambda request: "/api/" in request.url and calls.append(request.url))
    visit(f'client-key="{site.key}" agent="intake" launcher')
    launcher, panel = page.get_by_role("button", name="Open chat"), page.get_by_role("dialog")
    expect(launcher).to_be_visible()
    come_to_rest(page)
    assert (launcher.bounding_box()["width"], calls) == (56, [])
    page.evaluate("window.heard = []; addEventListener('keydown', ({ key }) => heard.push(key))")
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("textbox", name="Message")).to_be_focused()
    page.keyboard.type("Hello/\n")
    expect(page.get_by_label("Your name")).to_be_visible()
    assert serious_findings(page) == []
    page.keyboard.press("Escape")
    expect(launcher).to_be_focused()
    assert page.evaluate("heard") == ["Tab", "Tab"]

    page.set_viewport_size(PHONE)
    page.emulate_media(color_scheme="dark")
    page.keyboard.press("Enter")
    expect(page.locator("dialog:modal")).to_be_visible()
    come_to_rest(page)
    assert panel.bounding_box() == {"x": 0, "y": 0, **PHONE}
    page.get_by_label("Your name").fill("Ada")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Passport number")).to_be_visible()
    assert serious_findings(page) == []
    panel.get_by_role("button", name="Close chat").click()
    expect(launcher).to_be_focused()


def test_a_visitor_returns_with_a_token_near_its_end(page, site, visit, model):
    model.script = script("small_talk", quick="Hello")
    visit(f'client-key="{site.key}" agent="team"')
    say(page, "Hi")
    expect(page.get_by_test_id("message")).to_have_count(2)
    name = f"planloom:{site.key}:team"
    kept = json.loads(page.evaluate("(name) => localStorage[name]", name))
    ending = json.dumps({**kept, "token": expiring(kept["token"], 60)})
    page.evaluate("([name, value]) => { localStorage[name] = value }", [name, ending])
    with page.expect_response("**/token") as renewal:
        page.reload()
    say(page, "Back again")
    expect(page.get_by_test_id("message")).to_have_count(4)
    renewed = json.loads(page.evaluate("(name) => localStorage[name]", name))
    assert renewed == renewal.value.json()
    assert claims_of(renewed["token"])["exp"] >= claims_of(kept["token"])["exp"]


def test_the_sites_own_user_outlasts_a_token_in_the_sites_words(page, site, visit, api, model):
    model.script = script("small_talk", quick="Hallo")
    chat, asked = api.chat(user="ada"), []
    chat.ask("Earlier")

    def give_token(fresh):
        asked.append(fresh)
        token = api.expect(200, "POST", f"/conversations/{chat.id}/token")["token"]
        return {"id": chat.id, "token": expiring(token, 3) if len(asked) == 1 else token}

    site.give_token = give_token
    visit('token-url="/token" agent="team" lang="de"')
    until(lambda: len(asked) == 2)
    page.evaluate("document.querySelector('planloom-chat').strings = { message: 'Message' }")
    say(page, "Später")
    expect(page.get_by_test_id("message")).to_have_count(4)
    expect(page.get_by_test_id("connection")).to_have_text("Verbunden")
    assert (asked, page.evaluate("localStorage.length")) == ([False, False], 0)


def test_a_notebook_plan_is_read_and_built_on_the_sites_page(page, site, visit, api, model):
    model.script = analyst()
    chat = (project := Project.of(api)).chat()
    chat.say("Add it up", plan=True)
    site.give_token = lambda fresh: {"id": chat.id, "token": chat.user.secret}
    visit('token-url="/token" agent="analyst"')
    page.get_by_text("Summary and code").click()
    expect(page.get_by_text("print(x + 22)")).to_be_visible()
    assert serious_findings(page) == []
    page.get_by_role("button", name="Build only").click()
    expect(page.get_by_test_id("badge")).to_have_text("Cells built")
    expect(page.get_by_role("button", name="Execute")).to_be_enabled()
    assert project.statuses() == ["idle", "idle"]


def test_the_manuals_markup_and_scripts_work_as_printed(page, site, api):
    def show(markup):
        markup = re.sub(r"https://\w+\.example", site.planloom, markup)
        markup = re.sub(r'agent="\w+"', 'agent="team"', markup)
        site.markup = re.sub(r'client-key="[^"]+"', f'client-key="{site.key}"', markup)
        page.goto(site.url)

    floating, by_token = examples_on("docs/widget.md", "html")
    welcome, chat = page.get_by_text("What can we do for you?"), api.chat(user="ada")
    site.give_token = lambda fresh: {"id": chat.id, "token": chat.user.secret}
    show(floating)
    page.get_by_role("button", name="Open chat").click()
    expect(welcome).to_be_visible()
    for markup in (example("README.md", "html"), by_token):
        show(markup)
        expect(welcome).to_be_visible()

    scripts = "".join(examples_on("docs/widget.md", "js"))
    with page.expect_request(lambda request: request.headers.get("x-csrftoken") == "c5rf"):
        page.locator("planloom-chat").evaluate(f"(chat, csrf) => {{ {scripts} }}", "c5rf")
    expect(page.get_by_text("Que pouvons-nous faire ?")).to_be_visible()
    expect(page.get_by_test_id("connection")).to_have_text("Connecté")


def test_a_developers_mistakes_say_what_to_do(page, site, visit, deployment, api):
    elsewhere = deployment.api("acme", "client").secret
    logged, bearers = [], []
    page.on("console", lambda line: logged.append(line.text))
    page.on("request", lambda request: bearers.append(request.headers.get("authorization")))
    site.give_token = lambda fresh: {}
    visit("")
    for attributes, advice in [
        ({"client-key": site.key}, "Set the agent attribute"),
        ({"agent": "nobody"}, 'Check agent="nobody"'),
        ({"agent": "team", "client-key": "pl_client_wrong"}, "client-key is wrong or revoked"),
        ({"client-key": elsewhere}, f"Make a client key that allows {site.url}"),
        ({"client-key": api.secret}, "holds a secret key"),
        ({"client-key": "", "token-url": "/token"}, "/token must give the id and token"),
    ]:
        change = "(chat, all) => Object.entries(all).forEach((each) => chat.setAttribute(...each))"
        page.locator("planloom-chat").evaluate(change, attributes)
        expect(page.get_by_role("alert")).to_contain_text(advice)
        # Playwright hands over the console's lines only during a call.
        until(lambda advice=advice: page.title() and any(advice in line for line in logged))
    assert f"Bearer {api.secret}" not in bearers


def test_the_example_page_shows_the_widget_and_its_markup(page, site):
    page.goto(f"{site.planloom}/example/#key={site.key}&agent=team")
    expect(page.get_by_text("What can we do for you?")).to_be_visible()
    assert serious_findings(page) == []
    page.get_by_label("Place").select_option("launcher")
    expect(page.get_by_role("button", name="Open chat")).to_be_visible()
    expect(page.locator("pre")).to_contain_text(
        f'<planloom-chat client-key="{site.key}" agent="team" launcher>'
    )


def test_the_packed_client_runs_in_a_page_with_no_bundler(page, site, model):
    model.script = script("small_talk", quick="Hello")
    site.scripts = packed_client() / "node_modules" / "planloom-client" / "dist"
    site.markup, site.script_source = "", f"'self' {site.planloom}"
    page.goto(site.url)
    converse = """async (options) => {
      const { ask, ChatClient } = await import("/client/index.js");
      return ask(new ChatClient(options), "Hi");
    }"""
    assert page.evaluate(converse, {"origin": site.planloom, "key": site.key, "agent": "team"}) == "Hello"
