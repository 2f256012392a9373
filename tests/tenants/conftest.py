"""A scripted model, a gateway, and endpoints that join the two."""

import uuid

import pytest

from tenants.gateway.calls import Line, Prompt
from tests.support.model_server import ModelServer


@pytest.fixture
def model():
    with ModelServer(lambda call: "Hello there, Ada.") as server:
        yield server


@pytest.fixture
async def gateway():
    # Not at the top: pytest may load this file before Django is set up.
    from tenants.gateway.gateway import Gateway

    gateway = Gateway()
    yield gateway
    await gateway.close()


@pytest.fixture(params=["openai", "ollama", "azure", "anthropic"])
def api(request):
    return request.param


@pytest.fixture
def assign(tenant, model):
    """Assigns a new endpoint, on the scripted model unless `base_url` says otherwise."""
    from tenants.models import Assignment, Endpoint, Grant

    def assign(api="openai", *, role="chat", agent="", **fields):
        name = "claude-sonnet-5" if api == "anthropic" else "small"
        fields = {"base_url": model.url, "model": name, **fields}
        endpoint = Endpoint.objects.create(name=f"e-{uuid.uuid4().hex[:12]}", api=api, **fields)
        Assignment.objects.create(role=role, agent=agent, endpoint=endpoint)
        if agent:
            Grant.objects.create(endpoint=endpoint)
        return endpoint

    return assign


@pytest.fixture
def ask(gateway):
    def ask(text="Hi", *, role="chat", agent="desk", on_text=None, conversation=None, **fields):
        prompt = Prompt(**{"system": "Be brief.", "lines": (Line("user", text),), "max_tokens": 50, **fields})
        conversation = conversation or str(uuid.uuid4())
        return gateway.complete(role, prompt, agent=agent, conversation=conversation, on_text=on_text)

    return ask
