"""What each API is sent, and how its answers are read."""

import json

import aiohttp
import pytest

from tenants.gateway.calls import Line, ModelError
from tenants.sealing import seal
from tests.support.model_server import Reply


def closed(**properties):
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


STEP = closed(title={"type": "string"}, member={"type": "string", "enum": ["writer", "lookup"]})
SCHEMA = closed(why={"type": "string"}, steps={"type": "array", "items": STEP}, done={"type": "boolean"})
DRAFT = {"why": "Prices differ", "steps": [{"title": "Look them up", "member": "lookup"}], "done": False}

streamed_or_not = pytest.mark.parametrize("on_text", [None, lambda text: None], ids=["whole", "streamed"])


async def test_a_plain_call(api, assign, ask, model):
    endpoint = assign(api, region="eu")
    lines = (Line("user", "Hi"), Line("assistant", "Who are you?"), Line("user", "Ada"))
    answer = await ask(lines=lines)
    assert (answer.text, answer.finish) == ("Hello there, Ada.", "stop")
    assert answer.usage.model_dump(exclude={"seconds"}) == {
        "role": "chat",
        "endpoint": endpoint.name,
        "model": endpoint.model,
        "region": "eu",
        "input_tokens": 7,
        "output_tokens": 3,
        "outcome": "stop",
    }
    [call] = model.calls
    assert (call.system, call.lines) == ("Be brief.", [(line.role, line.text) for line in lines])
    assert (call.stream, call.schema, "temperature" in call.body) == (False, None, False)


@pytest.mark.filterwarnings("ignore:Sampling parameters")
async def test_the_temperature_is_left_out_where_the_api_rejects_it(api, assign, ask, model):
    assign(api)
    await ask(temperature=0.1)
    assert model.calls[0].body.get("temperature") == (None if api == "anthropic" else 0.1)


async def test_a_streamed_call(api, assign, ask):
    assign(api)
    pieces = []
    answer = await ask(on_text=pieces.append)
    assert pieces == ["Hello", " there,", " Ada."]
    assert (answer.text, answer.finish) == ("Hello there, Ada.", "stop")
    assert (answer.usage.input_tokens, answer.usage.output_tokens) == (3, 3)


@streamed_or_not
@pytest.mark.parametrize(
    ("api", "name"),
    [
        ("openai", "small"),
        ("openai", "gpt-oss-20b"),
        ("openai", "gpt-5.5"),
        ("ollama", "gemma3"),
        ("ollama", "qwen3"),
        ("azure", "our-deployment"),
        ("azure", "llama-4"),
        ("anthropic", "claude-sonnet-5"),
        ("anthropic", "claude-3-haiku"),
    ],
)
async def test_a_schema_arrives_in_order_and_json_comes_back(api, name, on_text, assign, ask, model):
    assign(api, model=name)
    model.script = lambda call: DRAFT
    answer = await ask(schema=SCHEMA, on_text=on_text)
    assert (json.loads(answer.text), answer.finish) == (DRAFT, "stop")
    [call] = model.calls
    assert call.schema == SCHEMA
    assert list(call.schema["properties"]) == ["why", "steps", "done"]
    assert list(call.schema["properties"]["steps"]["items"]["properties"]) == ["title", "member"]
    assert ("tools" in call.body) == (name == "claude-3-haiku")


@pytest.mark.parametrize(("api", "kept"), [("openai", True), ("ollama", True), ("anthropic", False)])
async def test_size_keywords_go_only_where_they_are_understood(api, kept, assign, ask, model):
    assign(api)
    await ask(
        schema=closed(ids={"type": "array", "maxItems": 3, "items": {"type": "string", "maxLength": 9}})
    )
    ids = model.calls[0].schema["properties"]["ids"]
    assert ("maxItems" in ids, "maxLength" in ids["items"]) == (kept, kept)


@pytest.mark.parametrize(
    ("api", "name", "field"),
    [
        ("ollama", "smollm2", "max_tokens"),
        ("openai", "smollm2", "max_tokens"),
        ("openai", "gpt-5.5", "max_tokens"),
        ("azure", "gpt-5.5", "max_completion_tokens"),
        ("azure", "Mistral-Large-3", "max_tokens"),
        ("anthropic", "claude-sonnet-5", "max_tokens"),
    ],
)
async def test_the_token_cap_is_in_the_field_that_the_server_obeys(api, name, field, assign, ask, model):
    assign(api, model=name)
    await ask(max_tokens=17)
    assert {key: value for key, value in model.calls[0].body.items() if "tokens" in key} == {field: 17}


async def test_openais_own_service_gets_the_newer_token_cap(assign, ask, monkeypatch):
    bodies = []

    def intercept(session, url, *, data, **options):
        bodies.append(json.loads(data))
        raise aiohttp.ServerDisconnectedError

    monkeypatch.setattr(aiohttp.ClientSession, "post", intercept)
    assign(base_url="https://api.openai.com/v1")
    with pytest.raises(ModelError, match="broke off"):
        await ask(max_tokens=17)
    assert (bodies[0]["max_completion_tokens"], "max_tokens" in bodies[0]) == (17, False)


@pytest.mark.parametrize(
    ("api", "suffix", "version", "path", "header"),
    [
        ("openai", "/v1/", "", "/v1/chat/completions", ("Authorization", "Bearer k")),
        ("ollama", "/v1", "", "/v1/chat/completions", ("Authorization", "Bearer k")),
        ("azure", "", "", "/openai/v1/chat/completions", ("Authorization", "Bearer k")),
        ("azure", "/openai/v1", "", "/openai/v1/chat/completions", ("Authorization", "Bearer k")),
        ("azure", "", "2024-10-21", "/openai/deployments/m/chat/completions", ("api-key", "k")),
        ("azure", "/openai/v1", "2024-10-21", "/openai/deployments/m/chat/completions", ("api-key", "k")),
        ("anthropic", "", "", "/v1/messages", ("Authorization", "Bearer k")),
        ("anthropic", "/v1", "", "/v1/messages", ("Authorization", "Bearer k")),
    ],
)
async def test_addresses_and_keys(api, suffix, version, path, header, assign, ask, model):
    base_url = model.url.removesuffix("/v1") + suffix
    assign(api, base_url=base_url, model="m", api_version=version, sealed_key=seal("k"))
    await ask()
    [call] = model.calls
    assert (call.path, call.query.get("api-version", "")) == (path, version)
    assert header in call.headers.items()


@streamed_or_not
@pytest.mark.parametrize(
    ("reply", "text", "finish"),
    [
        (Reply("Cut sh", finish="length"), "Cut sh", "length"),
        (Reply(finish="content_filter"), "", "refused"),
        (Reply(), "", "stop"),
        (Reply("Four.", thinking="Two and two"), "Four.", "stop"),
        (Reply("a\x00b c\ud800d 🙂"), "a\ufffdb c\ufffdd 🙂", "stop"),
    ],
    ids=["cut", "filtered", "empty", "thinking", "unstorable"],
)
async def test_answers_that_arrive_as_200(api, reply, text, finish, on_text, assign, ask, model):
    assign(api)
    model.script = lambda call: reply
    pieces = []
    answer = await ask(on_text=on_text and pieces.append)
    assert (answer.text, answer.finish, answer.usage.outcome) == (text, finish, finish)
    assert "".join(pieces) == (text if on_text else "")


@streamed_or_not
@pytest.mark.parametrize(
    ("written", "text"),
    [
        ("<think>Two and two</think>Four.", "Four."),
        ("\n<think> Hm. </think>\n\n Four, <think> I say.", "Four, <think> I say."),
        ("<think>On and on", ""),
        ("<b> is bold", "<b> is bold"),
        ("<", "<"),
    ],
)
async def test_thinking_in_tags_is_not_text(written, text, on_text, assign, ask, model):
    assign("ollama")
    model.script = lambda call: written
    assert (await ask(on_text=on_text)).text == text


async def test_a_stream_may_hold_comments_and_chunks_without_text(assign, ask, model):
    assign("azure")
    chunks = [
        {"choices": [], "prompt_filter_results": []},
        {"choices": [{"delta": {"role": "assistant", "content": None}}]},
        {"choices": [{"delta": {"content": "Grüße " * 30_000}, "finish_reason": None}]},
        {"choices": [{"delta": {"content": [{"type": "thinking"}, {"type": "text", "text": "Ada"}]}}]},
        {"choices": [{"content_filter_results": {}}]},
        {"choices": [{"delta": {}, "finish_reason": "stop"}], "usage": None},
        {"choices": [], "usage": {"prompt_tokens": 4, "completion_tokens": 2}},
    ]
    events = "".join(f": busy\r\n\r\ndata:{json.dumps(each, ensure_ascii=False)}\r\n\r\n" for each in chunks)
    model.script = lambda call: Reply(
        raw=f"{events}data: [DONE]".encode(), headers={"Content-Type": "text/event-stream"}
    )
    answer = await ask(on_text=lambda text: None)
    assert (answer.text, answer.finish, answer.usage.output_tokens) == ("Grüße " * 30_000 + "Ada", "stop", 2)


async def test_a_server_that_does_not_stream_is_read_whole(assign, ask, model):
    assign()
    whole = json.dumps({"choices": [{"message": {"content": "Four."}, "finish_reason": "stop"}]}).encode()
    model.script = lambda call: Reply(raw=whole, headers={"Content-Type": "application/json"})
    pieces = []
    assert ((await ask(on_text=pieces.append)).finish, pieces) == ("stop", ["Four."])


async def test_a_refusal_of_a_schema_is_not_an_empty_answer(assign, ask, model):
    assign()
    choice = {"message": {"content": None, "refusal": "I will not."}, "finish_reason": "stop"}
    model.script = lambda call: Reply(raw=json.dumps({"choices": [choice]}).encode())
    assert (await ask(schema=SCHEMA)).finish == "refused"


async def test_azures_filter_on_the_prompt_is_a_refusal(assign, ask, model):
    assign("azure")
    model.script = lambda call: Reply(
        status=400, raw=b'{"error": {"code": "content_filter", "message": "x"}}'
    )
    assert (await ask()).finish == "refused"


async def test_a_prompt_with_a_lone_surrogate_is_still_sent(api, assign, ask, model):
    assign(api)
    await ask("a\ud800b")
    assert model.calls[0].lines == [("user", "a\ufffdb")]
