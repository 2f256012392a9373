"""Token probabilities, the operator's test call, and endpoints that refuse or ignore a parameter."""

import json
import math
from dataclasses import replace

import pytest

from tenants.gateway.calls import ModelError
from tenants.gateway.probing import EXPECTED, SCHEMA, probe
from tenants.gateway.profile import Profile
from tenants.models import ModelCall
from tests.support.model_server import Reply
from tests.support.ports import free_port

OPTIONAL = ("logprobs", "temperature", "response_format")
EVERYTHING = {"temperature": 0.1, "probabilities": True, "schema": SCHEMA}


def capable(call):
    return Reply(json.dumps(EXPECTED) if call.schema else "ready", doubts={})


def refusing(*names, status=400, say=True):
    def script(call):
        if sent := [name for name in names if name in call.body]:
            return Reply(f"{sent[0]} is not supported" if say else "Bad request", status=status)
        return capable(call)

    return script


def sent(model):
    return [{name for name in OPTIONAL if name in call.body} for call in model.calls]


def found(profile):
    return profile.reachable, profile.schemas, profile.temperature, profile.probabilities


async def test_token_probabilities_come_through(assign, ask, model):
    assign()
    model.script = lambda call: Reply("yes", doubts={"yes": {"yes": 0.7, "no": 0.2}})
    (token,) = (await ask(probabilities=True)).tokens
    assert (token.text, token.rivals) == ("yes", {"yes": math.log(0.7), "no": math.log(0.2)})
    assert (await ask()).tokens == ()


async def test_the_test_call_finds_what_works_and_bills_nobody(api, assign, model):
    # Times are kept to the millisecond, and the mock can answer in less.
    model.script = lambda call: replace(capable(call), delay=0.005)
    profile = await probe(assign(api, profile={"schemas": False}))
    assert found(profile)[:2] == (True, True)
    assert profile.probabilities is (api != "anthropic")
    assert profile.tested_at
    assert profile.seconds > 0
    assert not ModelCall.objects.exists()


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        (refusing("temperature"), (True, True, False, True)),
        (refusing("logprobs", "response_format"), (True, False, True, False)),
        (lambda call: "ready", (True, False, True, False)),
        (refusing("temperature", status=503), (True, True, None, True)),
        (lambda call: Reply(status=401), (False, None, None, None)),
    ],
    ids=["temperature", "both others", "ignored with a 200", "busy", "wrong key"],
)
async def test_the_test_call_finds_what_does_not(script, expected, assign, model):
    model.script = script
    assert found(await probe(assign())) == expected


async def test_the_test_call_says_why_it_got_nowhere(assign):
    assert "cannot be reached" in (await probe(assign(base_url=f"http://127.0.0.1:{free_port()}/v1"))).fault


async def test_what_the_profile_rules_out_is_never_sent(assign, ask, model):
    endpoint = assign()
    model.script = capable
    await ask(**EVERYTHING)
    endpoint.profile = Profile(schemas=False, temperature=False, probabilities=False).model_dump(mode="json")
    endpoint.save()
    await ask(**EVERYTHING)
    assert sent(model) == [set(OPTIONAL), set()]
    assert [json.dumps(SCHEMA) in call.system for call in model.calls] == [False, True]


@pytest.mark.parametrize("say", [True, False], ids=["named", "unnamed"])
@pytest.mark.parametrize("name", OPTIONAL)
async def test_an_untested_endpoint_teaches_what_it_refuses(name, say, assign, ask, model):
    assign()
    model.script = refusing(name, say=say)
    assert (await ask(**EVERYTHING)).finish == "stop"
    model.calls.clear()
    await ask(**EVERYTHING)
    assert sent(model) == [set(OPTIONAL) - {name}]
    assert ModelCall.objects.count() == 2


async def test_probabilities_that_are_forbidden_or_garbled_cost_no_answer(assign, ask, model):
    choice = {
        "index": 0,
        "message": {"role": "assistant", "content": "ready"},
        "finish_reason": "stop",
        "logprobs": {"content": 7},
    }
    body = {"id": "1", "object": "chat.completion", "created": 1, "model": "m", "choices": [choice]}
    garbled = Reply(raw=json.dumps(body).encode())
    for agent, bad in (("a", Reply("You may not request logprobs", status=403)), ("b", garbled)):
        assign(agent=agent)
        model.script = lambda call, bad=bad: bad if "logprobs" in call.body else "ready"
        assert (await ask(agent=agent, probabilities=True)).text == "ready"


async def test_a_refusal_for_another_reason_teaches_nothing(assign, ask, model):
    assign()
    model.script = lambda call: Reply("No.", status=400)
    with pytest.raises(ModelError, match="answered 400"):
        await ask(**EVERYTHING)
    model.script = capable
    await ask(**EVERYTHING)
    assert sent(model)[4:] == [set(OPTIONAL)]


async def test_a_schema_that_was_ignored_is_spelled_out_from_then_on(assign, ask, model):
    assign()
    await ask(schema=SCHEMA)
    await ask(schema=SCHEMA)
    assert [json.dumps(SCHEMA) in call.system for call in model.calls] == [False, True]
