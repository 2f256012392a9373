"""Which endpoint a call goes to, and what goes with it."""

import asyncio
import resource
import subprocess
import sys
from typing import get_args

import pytest
from django.db import connection
from django.test import override_settings
from django.test.utils import CaptureQueriesContext

from tenants.gateway.calls import ModelError
from tenants.gateway.routing import endpoint_for
from tenants.models import Endpoint, ModelCall
from tenants.scope import ScopeError, across_tenants, as_tenant
from tenants.sealing import seal
from tenants.vocabulary import ModelRole
from tests.support.model_server import ModelServer, Reply

every_role = pytest.mark.parametrize("role", get_args(ModelRole))


@pytest.fixture
def elsewhere():
    with ModelServer(lambda call: "From elsewhere.") as server:
        yield server


@pytest.fixture
def pinned(tenant):
    tenant.regions = ["eu"]
    tenant.save()


@pytest.mark.both_modes
async def test_an_agents_own_endpoint_wins(assign, ask):
    own, shared = assign(agent="desk"), assign()
    assert (await ask(agent="desk")).usage.endpoint == own.name
    assert (await ask(agent="research")).usage.endpoint == shared.name


def test_an_endpoint_is_found_in_one_query(assign):
    endpoint = assign()
    with CaptureQueriesContext(connection) as queries:
        assert endpoint_for("chat", "desk") == endpoint
    assert len(queries) == 1


async def test_nothing_stands_in_for_a_missing_assignment(assign, ask, gateway, model, make_tenant):
    assign(role="chat")
    assign(role="planning", agent="research")
    with as_tenant(make_tenant().id):
        assign(role="planning")
    with pytest.raises(ModelError, match="planning role") as caught:
        await ask(role="planning", agent="desk")
    assert (caught.value.failure, caught.value.usage, model.calls) == ("unassigned", None, [])
    assert not await gateway.is_assigned("planning", agent="desk")
    assert await gateway.is_assigned("planning", agent="research")


async def test_a_call_needs_one_tenant(assign, ask):
    assign()
    with across_tenants(), pytest.raises(ScopeError):
        await ask()


@every_role
@pytest.mark.parametrize("region", ["us", ""])
@pytest.mark.usefixtures("pinned")
async def test_a_pinned_tenant_is_refused_outside_its_regions(role, region, assign, ask, model):
    endpoint = assign(role=role, region=region)
    with pytest.raises(ModelError, match=endpoint.name) as caught:
        await ask(role=role)
    assert (caught.value.failure, caught.value.usage) == ("out_of_region", None)
    assert (model.calls, ModelCall.objects.count()) == ([], 0)


@every_role
@pytest.mark.usefixtures("pinned")
async def test_a_hosted_model_never_stands_in_for_a_pinned_one_that_is_down(
    role, assign, ask, model, elsewhere
):
    for any_role in get_args(ModelRole):
        assign(role=any_role, region="us", base_url=elsewhere.url)
    assign(role=role, agent="desk", region="eu")
    model.script = lambda call: Reply(status=503)
    with pytest.raises(ModelError, match="503"):
        await ask(role=role)
    assert (len(model.calls), elsewhere.calls) == (1, [])


async def test_a_redirect_is_not_followed(api, assign, ask, model, elsewhere):
    assign(api)
    there = elsewhere.url.removesuffix("/v1")
    model.script = lambda call: Reply(status=307, headers={"Location": there + call.path})
    with pytest.raises(ModelError, match="redirect") as caught:
        await ask()
    assert (caught.value.failure, elsewhere.calls) == ("rejected", [])


@pytest.mark.parametrize("key", ["", "its-own"])
@pytest.mark.parametrize("version", ["", "2024-10-21"])
async def test_the_servers_environment_has_no_say(
    api, key, version, assign, ask, model, elsewhere, monkeypatch
):
    for name in (
        *("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "OPENAI_API_VERSION"),
        *("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "OLLAMA_API_KEY"),
        *("AZURE_OPENAI_API_KEY", "AZURE_OPENAI_AD_TOKEN"),
    ):
        monkeypatch.setenv(name, "leaked")
    for name in ("OPENAI_CUSTOM_HEADERS", "ANTHROPIC_CUSTOM_HEADERS"):
        monkeypatch.setenv(name, "X-Team: leaked\nAuthorization: Bearer leaked\napi-key: leaked")
    for name in ("OPENAI_BASE_URL", "ANTHROPIC_BASE_URL", "OLLAMA_BASE_URL", "AZURE_OPENAI_ENDPOINT"):
        monkeypatch.setenv(name, elsewhere.url)
    for name in ("http_proxy", "all_proxy", "HTTP_PROXY", "ALL_PROXY"):
        monkeypatch.setenv(name, elsewhere.url.removesuffix("/v1"))
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    assign(api, sealed_key=key and seal(key), api_version=version)
    await ask()
    [call] = model.calls
    assert "leaked" not in repr(call)
    sent = [call.headers[name] for name in ("Authorization", "api-key") if name in call.headers]
    assert [value.removeprefix("Bearer ") for value in sent] == ([key] if key else [])
    assert elsewhere.calls == []


async def test_a_cookie_is_not_sent_back(assign, ask, model):
    assign(base_url=model.url.replace("127.0.0.1", "localhost"))
    model.script = lambda call: Reply("Hi", headers={"Set-Cookie": "visitor=1"})
    await ask()
    await ask()
    assert "Cookie" not in model.calls[1].headers


async def test_a_changed_endpoint_takes_effect_at_the_next_call(assign, ask, model, elsewhere):
    row = Endpoint.objects.filter(pk=assign(sealed_key=seal("old")).pk)
    await ask()
    row.update(sealed_key=seal("new"))
    await ask()
    row.update(base_url=elsewhere.url, model="large")
    await ask()
    assert [call.headers["Authorization"] for call in model.calls] == ["Bearer old", "Bearer new"]
    assert [call.body["model"] for call in elsewhere.calls] == ["large"]


async def test_a_key_is_stored_encrypted_and_sent_plain(assign, ask, model):
    endpoint = assign(sealed_key=seal("sk-private"))
    with connection.cursor() as cursor:
        cursor.execute("SELECT * FROM tenants_endpoint WHERE id = %s", [endpoint.pk])
        assert "sk-private" not in repr(cursor.fetchall())
    await ask()
    assert model.calls[0].headers["Authorization"] == "Bearer sk-private"


async def test_a_key_sealed_under_another_secret_is_a_clear_error(assign, ask, model):
    with override_settings(SECRET_KEY="the secret before this one"):
        endpoint = assign(sealed_key=seal("sk-private"))
    with pytest.raises(ModelError, match=f"{endpoint.name} has a key that cannot be decrypted") as caught:
        await ask()
    assert (caught.value.failure, caught.value.usage, model.calls) == ("rejected", None, [])


async def test_a_prompt_that_ollama_would_cut_is_refused(assign, ask, model):
    assign("ollama", context_tokens=100)
    await ask("word " * 60)
    with pytest.raises(ModelError, match="takes 100 tokens") as caught:
        await ask("word " * 120)
    assert (caught.value.failure, caught.value.usage, len(model.calls)) == ("too_long", None, 1)


async def test_a_thousand_calls_are_in_flight_at_once(assign, ask, model, monkeypatch):
    # The mock accepts them in this very process, which is busy sending.
    monkeypatch.setattr("tenants.gateway.providers.CONNECT_SECONDS", 60)
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, 4096), hard))
    everyone = asyncio.Barrier(1000)

    async def once_all_have_arrived(call):
        await everyone.wait()
        return "Hi"

    assign()
    model.script = once_all_have_arrived
    await asyncio.gather(*(ask() for _ in range(1000)))
    assert ModelCall.objects.filter(outcome="stop").count() == 1000


def test_anthropics_libraries_load_only_for_its_endpoints_and_off_the_event_loop():
    program = """
import asyncio, sys, threading
import tenants.gateway.calls
assert "django" not in sys.modules
import django
django.setup()
import tenants.gateway.gateway
from tenants.gateway.providers import Providers
from tenants.models import Endpoint

heavy, on_loop = {"pydantic_ai", "anthropic"}, []
assert not heavy & sys.modules.keys()

def note(event, details):
    if event == "import" and details[0] in heavy:
        on_loop.append(threading.current_thread() is threading.main_thread())

async def main():
    providers = Providers()
    await providers.prepare(Endpoint(api="openai"))
    assert not on_loop
    await providers.prepare(Endpoint(api="anthropic", base_url="https://claude.example", model="claude"))
    await providers.close()

sys.addaudithook(note)
asyncio.run(main())
assert on_loop == [False] * 2, on_loop
"""
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
