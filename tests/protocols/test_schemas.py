"""The published schemas and the manual's transcript, against what a live server really sends."""

import json
import re
from io import StringIO
from pathlib import Path

import pytest
import yaml
from django.core.management import call_command
from django.test import Client
from jsonschema import Draft202012Validator

import planloom
from realtime.schema import PUBLISHED
from tests.support.guides import USUAL
from tests.support.team import script, step

ROOT = Path(planloom.__file__).parent


def printed(name):
    call_command("schema", name, stdout=(out := StringIO()))
    return json.loads(out.getvalue())


def validator(name):
    return Draft202012Validator(printed(name))


@pytest.mark.parametrize("name", PUBLISHED)
def test_what_is_served_is_what_is_printed(name):
    served = json.loads(Client().get(f"/api/v1/schemas/{name}.json").content)
    Draft202012Validator.check_schema(served)
    assert served == printed(name)
    assert not Draft202012Validator(served).is_valid({"type": "unknown"})


def test_real_frames_and_logs_fit(api, model, service):
    model.script = script(**USUAL)
    frames, requests, events = map(validator, ("frames", "client-frames", "events"))
    chat = api.chat("intake", project=api.expect(201, "POST", "/projects", {"name": "P"})["id"])
    with chat.listen() as socket:
        for request, until in (
            ({"type": "card", "card": chat.card("form")["id"], "values": {"name": "Ada"}}, "message"),
            ({"type": "resume", "plan": chat.plan()["id"]}, "error"),
            ({"type": "cancel", "plan": chat.plan()["id"]}, "message"),
        ):
            requests.validate(request)
            socket.send(**request)
            socket.next_of(until)
    team = api.chat()
    with team.listen() as second:
        team.submit(step("a"), step("b", "a", member="writer"))
        second.reply()
    seen = [*socket.frames, *second.frames]
    for frame in seen:
        frames.validate(frame)
    assert {frame["type"] for frame in seen} >= {"snapshot", "message", "plan", "cards", "notebook", "error"}
    for event in (*chat.events(), *chat.events(of_plan=False), *team.events()):
        events.validate(event)
    assert not events.is_valid(team.events("stage_changed")[0] | {"data": {"stage": "unknown"}})


def test_the_example_bundle_fits_and_a_misspelt_step_does_not():
    bundles, text = validator("bundle"), (ROOT / "demo" / "tenants.yaml").read_text()
    bundles.validate(yaml.safe_load(text))
    assert not bundles.is_valid(yaml.safe_load(text.replace("checklist:", "cheklist:")))


def test_every_body_has_a_real_shape():
    document = printed("openapi")
    shapes = document["components"]["schemas"]
    for methods in document["paths"].values():
        for call in methods.values():
            for body in (call.get("requestBody", {}), *call["responses"].values()):
                for media, content in body.get("content", {}).items():
                    assert "$ref" in content["schema"] or "json" not in media, call["operationId"]
    paged = [
        call for methods in document["paths"].values() for call in methods.values() if "Page_" in str(call)
    ]
    assert {call["operationId"] for call in paged} == set(re.findall(r"'(list_\w+)'", str(document["paths"])))
    assert all({"after", "limit"} <= {each["name"] for each in call["parameters"]} for call in paged)
    assert set(re.findall(r"#/components/schemas/([\w-]+)", str(document))) == set(shapes)


def test_the_reference_page_has_every_call_and_asks_nothing_of_other_hosts():
    page = Client().get("/api/v1/docs", follow=True)
    ids = set(re.findall(r' id="([^"]+)"', page.text))
    assert set(re.findall(r"'operationId': '(\w+)'", str(printed("openapi")))) <= ids
    assert set(re.findall(r'href="#([^"]+)"', page.text)) <= ids
    assert not re.search(r'<script|(src|href)="(https?:)?//', page.text)
    assert "default-src 'none'" in page["Content-Security-Policy"]


@pytest.mark.both_modes
def test_the_manuals_transcript_is_what_a_server_says(chat, model):
    manual = (ROOT.parent / "docs" / "protocol.md").read_text().partition("### A transcript")[2]
    lines = re.findall(r"^([<>]) (.*(?:\n   .*)*)", manual.split("```")[1], re.MULTILINE)
    model.script = script("small_talk", quick="Hello!")
    requests = validator("client-frames")
    # A piece may be overtaken by its message, so the manual's need not come. No other may.
    pieces = [json.loads(text) for _, text in lines if '"delta"' in text]
    with chat.open_socket() as connection:
        for direction, text in lines:
            if direction == ">":
                requests.validate(json.loads(text))
                connection.send(text.replace("TOKEN", chat.user.secret))
            elif (expected := json.loads(text)) not in pieces:
                while (heard := json.loads(connection.recv(20))) in pieces:
                    pass
                assert heard == expected
    assert len(lines) >= 7
