"""Tenants, endpoints and the grid in the console, and the rules that they share with bundles."""

import asyncio
import json
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.db import connection, transaction

from planning.bundles.applying import apply_bundle
from planning.bundles.spec import Bundle
from tenants.gateway.calls import Line, ModelError, Prompt
from tenants.gateway.gateway import Gateway
from tenants.gateway.probing import EXPECTED, SCHEMA
from tenants.gateway.routing import endpoint_for
from tenants.models import Assignment, Endpoint, Grant, OperatorAuditEntry, Tenant
from tenants.problems import Invalid, parse
from tenants.provisioning.rules import keeping_rules
from tenants.provisioning.saving import describe_tenant, models_of
from tenants.scope import across_tenants, as_tenant
from tenants.sealing import unseal
from tests.support.accounts import form_in
from tests.support.model_server import Reply

pytestmark = pytest.mark.both_modes

GRID = "/operator/assignments/"
PROMPT = Prompt(system="", lines=(Line("user", "Hi"),), max_tokens=9, temperature=0.2, schema=SCHEMA)


@pytest.fixture
def name():
    return f"n{uuid.uuid4().hex[:10]}"


def assign(tenant, endpoint, role="chat", agent=""):
    with as_tenant(tenant.id):
        Assignment.objects.create(role=role, endpoint=endpoint, agent=agent)


def models(tenant):
    with across_tenants():
        return models_of(tenant)


def trail(subject):
    return list(OperatorAuditEntry.objects.filter(subject=subject).order_by("id"))


def test_a_tenant_is_set_up_in_one_form(operator, make_endpoint, name):
    endpoint = make_endpoint()
    form = {"slug": name, "regions": "EU, ch", "dynamic_planner": "on", "models_chat": endpoint.name}
    form |= {
        "grants": [endpoint.name],
        "approved_hosts": "a.example\r\n\r\n10.0.0.0/8",
        "monthly_conversations": 5,
    }
    assert "needs the Pro tier" in operator.submit("/operator/tenants/new/", **form).text
    assert "no scheme" in operator.submit("/operator/tenants/new/", slug=name, private_hosts="http://a").text
    assert not Tenant.objects.filter(slug=name).exists()

    assert operator.submit("/operator/tenants/new/", tier="pro", **form).url.endswith("/admins/")
    assert "has this name already" in operator.submit("/operator/tenants/new/", slug=name).text
    tenant = Tenant.objects.get(slug=name)
    operator.submit(f"/operator/tenants/{tenant.id}/", suspended="on", monthly_conversations="", slug="other")
    with across_tenants():
        stored = describe_tenant(Tenant.objects.get(slug=name))
    assert (stored["regions"], stored["approved_hosts"]) == (["eu", "ch"], ["a.example", "10.0.0.0/8"])
    assert (stored["models"], stored["grants"]) == ({"chat": endpoint.name}, [endpoint.name])
    last = trail(name)[-1]
    assert last.actor == f"person:{operator.person.email}"
    assert last.before == {"suspended": False, "monthly_conversations": 5}
    assert last.after == {"suspended": True, "monthly_conversations": None}


def test_no_edit_can_strand_an_assignment(operator, make_tenant, make_endpoint):
    tenant, other, endpoint, picked = (
        make_tenant(regions=["eu"]),
        make_tenant(),
        make_endpoint(),
        make_endpoint(),
    )
    assign(tenant, endpoint)
    assign(tenant, picked, "quick", agent="desk")
    with as_tenant(tenant.id):
        Grant.objects.create(endpoint=picked)
    its_page, their_page = f"/operator/endpoints/{endpoint.id}/", f"/operator/tenants/{tenant.id}/"

    assert "outside the tenant" in operator.submit(their_page, regions="us").text
    assert "Agent desk" in operator.submit(their_page, grants=[]).text
    assert "outside the tenant" in operator.submit(its_page, region="").text
    assert "reserved for another" in operator.submit(its_page, reserved_for=other.slug).text
    assert "still assigned" in operator.post(f"{its_page}delete/", follow=True).text
    assert trail(tenant.slug) == trail(endpoint.name) == []

    assert operator.submit(its_page, reserved_for=tenant.slug).status_code == 302
    assert (
        "reserved for another"
        in operator.submit(f"/operator/tenants/{other.id}/", grants=[endpoint.name]).text
    )


def test_an_unused_endpoint_can_be_deleted(operator, make_endpoint):
    endpoint = make_endpoint()
    operator.post(f"/operator/endpoints/{endpoint.id}/delete/")
    assert not Endpoint.objects.filter(id=endpoint.id).exists()
    assert trail(endpoint.name)[0].before["model"] == "small"


def test_a_stale_form_does_not_undo_a_colleagues_change_unawares(operator, make_tenant):
    tenant = make_tenant()
    page = f"/operator/tenants/{tenant.id}/"
    stale = form_in(operator.get(page)) | {"tier": "pro"}
    operator.submit(page, regions="eu")

    warned = operator.post(page, stale)
    assert "Someone changed this" in warned.text
    assert Tenant.objects.get(id=tenant.id).regions == ["eu"]
    operator.post(page, form_in(warned))
    assert Tenant.objects.get(id=tenant.id).tier == "pro"


def test_a_key_goes_in_never_comes_out_and_stays_with_its_address(operator, name):
    form = {"name": name, "base_url": "http://127.0.0.1:1/v1", "model": "small", "api_key": "s3cret"}
    refused = operator.submit("/operator/endpoints/new/", **form, timeout="-1").text
    assert "Enter the key again" in refused
    page = operator.submit("/operator/endpoints/new/", **form).url
    operator.submit(page, model="large")
    assert "never sent to a new address" in operator.submit(page, base_url="http://127.0.0.1:2/v1").text
    assert "cannot hold a password" in operator.submit(page, base_url="http://a:b@127.0.0.1:1/v1").text
    stored = Endpoint.objects.get(name=name)
    assert (unseal(stored.sealed_key), stored.base_url) == ("s3cret", form["base_url"])

    operator.submit(page, api_key="s3cret too")
    seen = refused + operator.get(page).text + operator.get("/operator/audit/").text
    assert "s3cret" not in seen
    assert Endpoint.objects.get(name=name).sealed_key not in seen
    operator.submit(page, base_url="http://127.0.0.1:2/v1", remove_key="on")
    assert [each.after.get("key") for each in trail(name)] == ["stored", None, "replaced", ""]


def test_the_grid_saves_in_bulk_all_or_nothing(operator, make_tenant, make_endpoint, name):
    pinned, free = (
        Tenant.objects.create(slug=f"{name}-{n}", regions=each) for n, each in enumerate((["eu"], []))
    )
    near, far, page = make_endpoint(), make_endpoint(region="us"), f"{GRID}?q={name}"
    both = {"tenants": [pinned.slug, free.slug]}

    refused = operator.submit(page, **both, bulk_role="quick", bulk_endpoint=f"to:{far.name}")
    assert f"Tenant {pinned.slug}, models.quick" in refused.text
    assert form_in(refused)[f"{free.slug}.quick"] == [far.name]
    assert models(pinned) == models(free) == {}

    operator.submit(page, **both, bulk_role="all", bulk_endpoint=f"to:{near.name}")
    operator.submit(page, **{f"{free.slug}.chat": far.name, f"{free.slug}.planning_fallback": ""})
    assert list(models(pinned).values()) == [near.name] * 4
    assert models(free) == {"chat": far.name, "quick": near.name, "planning": near.name}
    with as_tenant(free.id):
        assert endpoint_for("chat", "desk") == far


def test_two_grids_merge_unless_they_change_the_same_cell(operator, make_tenant, make_endpoint):
    tenant, first, second = make_tenant(), make_endpoint(), make_endpoint()
    page = f"{GRID}?q={tenant.slug}"
    stale = form_in(operator.get(page))
    operator.submit(page, **{f"{tenant.slug}.chat": first.name})

    assert "just changed" in operator.post(page, stale | {f"{tenant.slug}.chat": second.name}).text
    operator.post(page, stale | {f"{tenant.slug}.quick": second.name})
    assert models(tenant) == {"chat": first.name, "quick": second.name}


def test_two_edits_that_are_only_wrong_together_do_not_both_succeed(make_tenant, make_endpoint):
    tenant, endpoint, together = make_tenant(), make_endpoint(region="us"), Barrier(2)

    def attempt(edit):
        try:
            together.wait()
            with across_tenants(), transaction.atomic():
                with keeping_rules():
                    edit()
                # Without the lock, each would now have been checked against a world without the other.
                time.sleep(0.3)
        except Invalid:
            return "refused"
        finally:
            connection.close()
        return "done"

    edits = (
        lambda: assign(tenant, endpoint),
        lambda: Tenant.objects.filter(id=tenant.id).update(regions=["eu"]),
    )
    with ThreadPoolExecutor(2) as threads:
        assert sorted(threads.map(attempt, edits)) == ["done", "refused"]


def test_the_gateway_checks_grants_and_reservations_itself(tenant, make_tenant, make_endpoint):
    assign(tenant, make_endpoint(reserved_for=make_tenant()))
    assign(tenant, make_endpoint(), "quick", agent="desk")
    with pytest.raises(ModelError, match="reserved for another"):
        endpoint_for("chat", "desk")
    with pytest.raises(ModelError, match="not among the tenant's grants"):
        endpoint_for("quick", "desk")


def test_a_bundle_reserves_and_limits_until_it_says_otherwise(name):
    def apply(endpoint, tenant):
        usual = {"name": name, "api": "openai", "base_url": "http://127.0.0.1:1/v1", "model": "m"}
        apply_bundle(parse(Bundle, {"endpoints": [usual | endpoint], "tenants": [{"slug": name} | tenant]}))
        stored = Endpoint.objects.get(name=name)
        return stored.reserved_for_id is not None, Tenant.objects.get(slug=name).monthly_conversations

    assert apply({"reserved_for": name}, {"monthly_conversations": 7, "models": {"chat": name}}) == (True, 7)
    with pytest.raises(Invalid, match="reserved for another"):
        apply({}, {"slug": f"{name}-2", "models": {"chat": name}})
    entries = len(trail(name))
    assert apply({}, {}) == (True, 7)
    assert len(trail(name)) == entries
    assert apply({"reserved_for": ""}, {"monthly_conversations": ""}) == (False, None)
    assert {each.actor for each in trail(name)} == {"command:apply"}


@pytest.mark.parametrize(
    ("parameter", "said"),
    [("response_format", "no schema parameter"), ("temperature", "left out of every call")],
)
def test_the_test_call_shows_what_fails_and_later_calls_leave_it_out(
    operator, tenant, make_endpoint, model, parameter, said
):
    def script(call):
        if parameter == "temperature" and parameter in call.body:
            return Reply("Bad request", status=400)
        return json.dumps(EXPECTED) if call.schema and parameter == "temperature" else "ready"

    async def ask():
        gateway = Gateway()
        await gateway.complete("chat", PROMPT, agent="desk", conversation=str(uuid.uuid4()))
        await gateway.close()

    endpoint, model.script = make_endpoint(base_url=model.url), script
    assign(tenant, endpoint)
    address = f"/operator/endpoints/{endpoint.id}/"
    assert said not in operator.get(address).text
    assert said in operator.post(f"{address}test/", follow=True).text

    model.calls.clear()
    asyncio.run(ask())
    (call,) = model.calls
    assert call.body.keys() & {"response_format", "temperature"} == {"response_format", "temperature"} - {
        parameter
    }

    model.script = lambda call: Reply(status=401)
    during_an_outage = operator.post(f"{address}test/", follow=True).text
    assert "Check its key" in during_an_outage
    assert said in during_an_outage
    operator.submit(address, model="another")
    assert said not in operator.get(address).text
