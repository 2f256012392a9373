"""What end users never see, and what PostgreSQL hides when the ORM does not."""

import json

import pytest
from django.db import DatabaseError, connection
from django.test import Client

from planning.models import Agent
from tenants.access.keys import issue_key
from tenants.models import ApiKey
from tenants.owned import OwnedManager, OwnedQuerySet, TenantOwned
from tenants.scope import as_tenant
from tests.support.model_server import Reply
from tests.support.team import draft, script, step

pytestmark = pytest.mark.both_modes


@pytest.mark.parametrize("trouble", ["members fail", "drafts are invalid", "the model is down", "approvals"])
def test_an_end_user_sees_no_prompt_address_or_internal_error(api, deployment, model, service, trouble):
    failure = Reply("Upstream canary", status=400)
    steps = {
        "members fail": [step("a", do="status 418"), step("b", member="writer", do="Canary instructions")],
        "drafts are invalid": [step("a", member="canary")],
        "approvals": [step("a", member="guarded", do="Canary payload")],
    }
    model.script = script(draft=draft(*steps.get(trouble, ())), chat=failure)
    if trouble == "the model is down":
        model.script = lambda call: failure
    chat = api.chat("composer")
    with chat.listen() as socket:
        chat.say("Go")
        if trouble == "approvals":
            assert socket.next_of("cards")["cards"]
            seen = [chat.state(), chat.answer("approval", 403, accept=True)]
            chat.user.expect(200, "POST", f"/conversations/{chat.id}/cancel", {})
        else:
            seen = []
        socket.reply()
    plans = [f"/plans/{plan['id']}" for plan in chat.state()["plans"]]
    logs = [f"{path}/events" for path in (f"/conversations/{chat.id}", *plans)]
    reads = ["/agents/composer", "/agents/composer/budget", f"/conversations/{chat.id}", *plans, *logs]
    seen += [chat.user.call("GET", path).body for path in reads]
    seen += [
        chat.user.call("POST", f"{plan}/{verb}", {}).body for plan in plans for verb in ("cancel", "resume")
    ]
    with chat.listen() as later:
        shown = json.dumps([seen, socket.frames, later.frames]).lower()
    for secret in ("canary", "127.0.0.1", "be brief", "sum up", "status 418", "traceback", "endpoint"):
        assert secret not in shown
    # Staff do see them, so the search above could have found them.
    assert not plans or "127.0.0.1" in json.dumps([api.call("GET", path).body for path in logs])


def test_a_bug_reaches_the_caller_as_one_plain_sentence(tenant, monkeypatch):
    def crash(slug):
        raise RuntimeError("Canary")

    monkeypatch.setattr("planning.agents.rest.find_agent", crash)
    client = Client(raise_request_exception=False, headers={"Authorization": f"Bearer {issue_key('client')}"})
    response = client.get("/api/v1/agents/team")
    assert (response.status_code, response.json()["code"]) == (500, "internal")
    assert b"Canary" not in response.content


@pytest.mark.production
def test_without_the_orms_scoping_postgresql_still_hides_other_tenants(make_tenant, monkeypatch):
    mine, theirs, keys = make_tenant(), make_tenant(), {}
    for each in (mine, theirs):
        with as_tenant(each.id):
            keys[each] = issue_key("admin")
            Agent.objects.create(slug=each.slug, spec={"slug": each.slug, "kind": "team"})
    monkeypatch.setattr(OwnedManager, "get_queryset", lambda self: OwnedQuerySet(self.model))
    monkeypatch.setattr(TenantOwned, "check_owner", lambda self: None)
    assert "WHERE" not in str(ApiKey.objects.all().query)

    # Enough rounds that some pooled connection serves both tenants.
    for _ in range(connection.pool.max_size + 1):
        for caller in (mine, theirs):
            connection.close()
            assert not ApiKey.objects.exists()
            client = Client(headers={"Authorization": f"Bearer {keys[caller]}"})
            for owner in (mine, theirs):
                status = client.get(f"/api/v1/agents/{owner.slug}").status_code
                assert status == (200 if owner == caller else 404)
    with as_tenant(mine.id):
        assert ApiKey.objects.update(name="Mine") == 1
        assert ApiKey.objects.filter(tenant=theirs).delete()[0] == 0
        with pytest.raises(DatabaseError, match="row-level security"):
            ApiKey.objects.create(tenant=theirs, role="admin", digest="planted")
