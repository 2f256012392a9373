"""Bundles as people write them, applied all or nothing."""

import codecs
import json
import uuid

import pytest

from planning.agents.lookup import find_agent
from planning.bundles.applying import apply_bundle
from planning.bundles.reading import read_bundle
from tenants.access.callers import identify
from tenants.access.keys import issue_key
from tenants.models import ApiKey, Assignment, Endpoint, Tenant
from tenants.problems import Problem
from tenants.scope import as_tenant
from tenants.sealing import unseal

BUNDLE = """\
endpoints:
  - {name: NAME, api: openai, base_url: "http://127.0.0.1:1/v1", model: 1.10, region: no, api_key: s3cret}
tenants:
  - slug: NAME
    tier: pro
    features: {dynamic_planner: yes}
    regions: [NO]
    models: {chat: NAME}
    agents:
      - slug: desk
        kind: team
        remit: Grüße
        settings: {max_steps: 4}
        members:
          - &writer {name: writer, skills: [Writes]}
          - {<<: *writer, name: editor}
"""


@pytest.fixture
def name():
    return f"n{uuid.uuid4().hex[:10]}"


@pytest.fixture
def read(tmp_path, name):
    def read(text, suffix=".yaml", encode=str.encode):
        path = tmp_path / f"bundle{suffix}"
        path.write_bytes(encode(text.replace("NAME", name)))
        return read_bundle(path)

    return read


@pytest.mark.both_modes
def test_apply_creates_and_then_updates(read, name):
    assert apply_bundle(read(BUNDLE))[-1] == f"Created agent {name}/desk"
    assert (
        apply_bundle(read(BUNDLE.replace("max_steps: 4", "max_steps: 6")))[-1] == f"Updated agent {name}/desk"
    )
    tenant, endpoint = Tenant.objects.get(slug=name), Endpoint.objects.get(name=name)
    assert (tenant.regions, endpoint.region, endpoint.model) == (["no"], "no", "1.10")
    assert tenant.has_feature("dynamic_planner")
    assert "s3cret" not in endpoint.sealed_key
    assert unseal(endpoint.sealed_key) == "s3cret"
    with as_tenant(tenant.id):
        agent = find_agent("desk")
        assert (agent.settings.max_steps, agent.member("editor").skills[0].name) == (6, "Writes")
        assert Assignment.objects.get().endpoint == endpoint


def test_a_partial_bundle_lifts_no_restriction(read, name):
    apply_bundle(read(BUNDLE))
    apply_bundle(read("tenants: [{slug: NAME, tier: free}]"))
    tenant = Tenant.objects.get(slug=name)
    assert tenant.regions == ["no"]
    assert not tenant.has_feature("dynamic_planner")


@pytest.mark.parametrize(("port", "kept"), [(1, True), (2, False)])
def test_a_stored_key_does_not_follow_an_endpoint_to_another_address(read, name, port, kept):
    apply_bundle(read(BUNDLE))
    apply_bundle(read(BUNDLE.replace(", api_key: s3cret", "").replace(":1/", f":{port}/")))
    assert bool(Endpoint.objects.get(name=name).sealed_key) == kept


@pytest.mark.parametrize(
    "encode",
    [
        lambda text: codecs.BOM_UTF8 + text.encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: f"---\n{text}\n\n".encode(),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(read, encode):
    assert read(BUNDLE, encode=encode) == read(BUNDLE)


def test_json_with_tabs_reads(read, name):
    assert read(json.dumps({"tenants": [{"slug": "NAME"}]}, indent="\t"), ".json").tenants[0].slug == name


LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 40))


@pytest.mark.both_modes
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (BUNDLE.replace("regions: [NO]", "regions: [eu]"), "outside the tenant's regions"),
        (BUNDLE.replace("{chat: NAME}", "{chat: nowhere}"), 'models.chat: No endpoint is named "nowhere"'),
        (BUNDLE.replace("regions:", "region:"), "tenants[0].region: This key is not known"),
        (BUNDLE.replace("tier: pro", "tier: pro\n    tier: free"), '"tier" appears twice'),
        (BUNDLE.replace("name: editor", "name: writer"), '"writer" is used 2 times'),
        (BUNDLE.replace("max_steps: 4", "max_steps: 0"), "settings.max_steps"),
        (BUNDLE.replace("api_key: s3cret", "api_key_env: NOT_SET_ANYWHERE"), "NOT_SET_ANYWHERE is not set"),
        (BUNDLE.replace("s3cret}", "s3cret"), "Line 3"),
        (BUNDLE.replace("Grüße", '"a\\0b"'), "U+0000"),
        ("", "describes nothing"),
        ("- a list", "object"),
        ("a: &a [*a]", "nested too deeply"),
        (LAUGHS, "aliases"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_bad_bundle_names_its_cause_and_changes_nothing(read, name, text, cause):
    with pytest.raises(Problem) as problem:
        apply_bundle(read(text))
    assert cause in str(problem.value)
    assert "s3cret" not in str(problem.value)
    assert not Endpoint.objects.filter(name=name).exists()
    assert not Tenant.objects.filter(slug=name).exists()


def test_an_endpoint_cannot_move_out_from_under_a_pinned_tenant(read):
    apply_bundle(read(BUNDLE))
    with pytest.raises(Problem, match="outside the tenant's regions"):
        apply_bundle(read(BUNDLE.partition("tenants:")[0].replace("region: no", "region: us")))


def test_an_agent_picks_only_among_granted_endpoints(read):
    other = (
        '  - {name: NAME-2, api: ollama, base_url: "http://127.0.0.1:1/v1", model: m, region: no}\ntenants:'
    )
    text = BUNDLE.replace("tenants:", other).replace(
        "kind: team", "kind: team\n        models: {quick: NAME-2}"
    )
    with pytest.raises(Problem, match="not among the tenant's grants"):
        apply_bundle(read(text))
    assert apply_bundle(read(text.replace("tier: pro", "grants: [NAME-2]")))


def test_a_key_is_stored_only_as_a_digest(tenant):
    secret = issue_key("server")
    assert secret[10:-6] not in str(list(ApiKey.objects.values()))
    assert (identify(secret).tenant, identify(secret).role) == (tenant.id, "server")
