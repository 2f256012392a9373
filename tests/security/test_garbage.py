"""Generated input for the API, the socket and the bundle reader. GARBAGE=20 makes twenty times as much."""

import json
import os
from contextlib import suppress
from pathlib import Path

import pytest
import schemathesis
import yaml
from hypothesis import HealthCheck, Phase, example, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error

import planloom
from planning.bundles.documents import Document
from planning.bundles.reading import bundle_in
from tenants.problems import Problem
from tests.security.wire import dismissal
from tests.support.api import Socket

TIMES = int(os.environ.get("GARBAGE", "1"))
DEMO = (Path(planloom.__file__).parent / "demo" / "tenants.yaml").read_bytes()
FIELDS = ["type", "text", "plan", "id", "revision", "values"]

texts = st.text(st.characters(exclude_categories=()), max_size=12) | st.sampled_from(
    ["", "\x00", "\ud800", "execute"]
)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | texts | st.uuids().map(str),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(FIELDS) | texts, inner, max_size=3)
    ),
    max_leaves=5,
)
frames = st.one_of(
    st.binary(max_size=30),
    st.text(max_size=30),
    values.map(json.dumps),
    *(
        st.fixed_dictionaries(
            {"type": st.just(type), target: values}, optional=dict.fromkeys(others, values)
        ).map(json.dumps)
        for type, target, *others in (
            ("hello", "token", "after"),
            ("message", "text", "client_id", "reviewing"),
            ("card", "card", "accept", "values"),
            ("verdict", "plan", "verdict", "revision"),
            ("resume", "plan"),
            ("cancel", "plan"),
        )
    ),
)


def examples(count):
    quiet = {"suppress_health_check": list(HealthCheck), "phases": [Phase.explicit, Phase.generate]}
    return settings(max_examples=count * TIMES, **quiet)


@pytest.mark.both_modes
@pytest.mark.timeout(180 * TIMES)
@pytest.mark.parametrize("mode", schemathesis.GenerationMode)
def test_no_call_to_the_api_gets_a_500(shop, mode):
    api = shop.key("admin")
    project = api.expect(201, "POST", "/projects", {"name": "Garbage"})["id"]
    chat = api.chat(project=project)
    plan = chat.submit({"id": "a", "title": "Write", "member": "writer"})["id"]
    real = {"conversations": chat.id, "projects": project, "plans": plan}
    schema = schemathesis.openapi.from_dict(api.expect(200, "GET", "/openapi.json"))
    statuses = set()

    @examples(4)
    @given(data=st.data())
    def attempt(operation, data):
        case = data.draw(operation.as_strategy(generation_mode=mode))
        # A made-up id would get no further than its 404.
        known = {"id": real.get(operation.path.split("/")[3]), "slug": "team"}
        case.path_parameters |= {name: known[name] for name in case.path_parameters if known.get(name)}
        if isinstance(case.body, dict) and isinstance(case.body.get("url"), str):
            # A made-up address could be someone's.
            case.body["url"] = f"{api.url}/nowhere"
        response = case.call(base_url=api.url, headers={"Authorization": f"Bearer {api.secret}"})
        case.validate_response(response, checks=[not_a_server_error])
        statuses.add(response.status_code)

    for operation in schema.get_all_operations():
        attempt(operation.ok())
    assert {200, 422} <= statuses


@pytest.mark.both_modes
@pytest.mark.timeout(180 * TIMES)
def test_no_frame_breaks_a_socket(shop):
    shop.set(requests_per_second=100_000)
    chat = shop.key().chat()
    with chat.listen() as socket:

        @examples(150)
        @given(frames)
        def attempt(frame):
            socket.connection.send(frame)
            socket.send(type="echo", client_id="echo")
            while (error := socket.next_of("error"))["client_id"] != "echo":
                assert error["code"] not in ("internal", "unavailable")

        attempt()


@pytest.mark.timeout(180 * TIMES)
def test_no_first_frame_gets_past_the_door(chat):
    @examples(40)
    @given(frames)
    def attempt(frame):
        with chat.open_socket() as connection:
            connection.send(frame)
            assert dismissal(Socket(connection))[1] in (4400, 4401, 4422)

    attempt()


@pytest.mark.timeout(180 * TIMES)
@examples(200)
@given(
    st.binary()
    | st.lists(st.sampled_from([*"-?:,[]{}#&*!|>'\"%@\\ \n\ta1", "<<", "---", "tenants", "!!binary"]))
    .map("".join)
    .map(str.encode),
    st.sampled_from(["a.yaml", "a.json"]),
)
@example(b'a: "\\UFFFFFFFF"', "a.yaml")
@example(b"a: &a [*a]", "a.yaml")
@example(b"[" * 5000, "a.yaml")
@example(b"9" * 5000, "a.json")
def test_any_bytes_are_a_bundle_or_a_clear_refusal(content, name):
    with suppress(Problem):
        assert bundle_in(Document(name, content)).model_fields_set <= {"endpoints", "tenants"}


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


@pytest.mark.timeout(180 * TIMES)
def test_garbage_anywhere_in_a_real_bundle_is_read_or_refused_with_a_reason():
    bundle, outcomes = yaml.safe_load(DEMO), set()
    spots = list(places(bundle))

    @examples(200)
    @given(st.integers(0, len(spots) - 1), values)
    def attempt(spot, garbage):
        holder, key = spots[spot]
        kept, holder[key] = holder[key], garbage
        content, holder[key] = json.dumps(bundle).encode(), kept
        try:
            bundle_in(Document("a.json", content))
            outcomes.add("read")
        except Problem as problem:
            outcomes.add(str(problem).encode() and "refused")

    attempt()
    assert outcomes == {"read", "refused"}
