"""Bundles as people write them, applied all or nothing."""

import codecs
import io
import json
import uuid

import pytest
from django.core.management import CommandError, call_command

from planning.agents.lookup import find_agent
from planning.bundles.applying import apply_bundle
from planning.bundles.documents import Document
from planning.bundles.reading import bundle_in
from tenants.access.callers import identify
from tenants.access.keys import issue_key
from tenants.models import ApiKey, Assignment, AuditEntry, Endpoint, Tenant
from tenants.problems import Problem
from tenants.scope import across_tenants, as_tenant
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
        return bundle_in(Document.at(path))

    return read


@pytest.fixture
def apply(tmp_path, name, monkeypatch):
    def apply(text, *options, file="acme.yaml"):
        (tmp_path / file).write_text(text.replace("NAME", name))
        call_command("apply", file, *options, stdout=(printed := io.StringIO()))
        return printed.getvalue().splitlines()

    monkeypatch.chdir(tmp_path)
    return apply


@pytest.mark.both_modes
def test_apply_creates_and_then_updates(apply, name):
    assert apply(BUNDLE) == [
        f"Added tenant {name}",
        f"Added endpoint {name}",
        f"Added agent {name}/desk, version 1",
    ]
    assert apply(BUNDLE) == ["Nothing differs."]
    assert apply(BUNDLE.replace("max_steps: 4", "max_steps: 6")) == [
        f"Changed agent {name}/desk, version 2",
        "  settings / max_steps: 4 -> 6",
    ]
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


STORY = """\
      - slug: guide
        kind: guide
        storylines:
          - slug: intake
            title: 2026-04-03
            steps:
              - id: 1
                title: on
                checklist: [{id: 010, label: 1:30, type: choice, options: [yes, no]}]
              - id: 2
                title: Second
                needs: [1]
                when: {item: 010, equals: no}
"""


def test_what_yaml_would_take_for_a_number_a_date_or_a_boolean_stays_text(read):
    agent = read(BUNDLE + STORY).tenants[0].agents[1]
    graph = agent.storylines[0].graph(agent)
    (first, second), item = graph.steps, graph.steps[0].checklist[0]
    assert (graph.title, first.title, second.needs) == ("2026-04-03", "on", ("1",))
    assert (item.id, item.label, item.options, second.when.equals) == ("010", "1:30", ("yes", "no"), ("no",))


def test_json_may_have_numbers_as_names_and_name_its_schema(read):
    assert read('{"$schema": "bundle.json", "tenants": [{"slug": 7}]}', ".json").tenants[0].slug == "7"


def test_anchors_can_be_kept_under_keys_of_their_own(read):
    text = "x-usual: &usual {tier: pro, regions: [eu]}\ntenants:\n- <<: *usual\n  slug:\ta\n  regions:\n---\n"
    assert read(text).tenants[0].model_dump(exclude_unset=True) == {"slug": "a", "tier": "pro"}


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("regions: [NO]", "regions: [eu]", 8, "outside the tenant's regions"),
        (
            "{chat: NAME}",
            "{chat: NAME_}",
            8,
            'models.chat: No endpoint is named "NAME_". Did you mean "NAME"?',
        ),
        ("regions:", "region:", 7, 'tenants[0].region: This key is not known. Did you mean "regions"?'),
        ("remit: Grüße", "max_depth: 3", 12, 'It belongs under "settings"'),
        ("needs: [1]", "need: [1]", 28, 'Did you mean "needs"?'),
        ("needs: [1]", "needs: [3]", 28, 'no step has the id "3"'),
        ("equals: no", "equal: no", 29, 'Did you mean "equals"?'),
        ("        kind: team\n", "", 10, "kind: This is required"),
        ("tier: pro", "tier: pro\n    tier: free", 6, '"tier" appears twice'),
        ("name: editor", "name: writer", 14, '"writer" is used 2 times'),
        ("max_steps: 4", "max_steps: 0", 13, "settings.max_steps"),
        ("skills: [Writes]", "skills: []", 15, "members[1].skills: This cannot be empty"),
        ("api_key: s3cret", "api_key_env: NOT_SET_ANYWHERE", 2, "NOT_SET_ANYWHERE is not set"),
        ("api_key: s3cret", "api_key_env: s3cret", 2, "The variable named here is not set"),
        ("api_key: s3cret", "api_key: '${NOT_SET_ANYWHERE}'", 2, "NOT_SET_ANYWHERE is not set"),
        ("api_key: s3cret", "api_key: !env KEY", 2, "Tags mean nothing"),
        ("api_key: s3cret", "reserved_for: nobody", 2, 'no tenant "nobody"'),
        ("s3cret}", "s3cret", 3, "which starts at line 2"),
        ("Grüße", '"a\\0b"', 12, "U+0000"),
        ("Grüße", "Note: be brief", 12, "put it in quotes"),
        ("name: editor", "name: editor, instructions: Be brief, please", 16, "a comma ends a text"),
        ("name: editor", "name: editor, url: 'https://REDACTED@example.com?key=s3cret'", 16, "hid a secret"),
        ("    tier", "\ttier", 5, "indented with a tab"),
        ("tenants:", "\xa0tenants:", 3, "no-break space"),
        ("- slug: NAME", "- slug:\xa0NAME", 5, "no-break space"),
        ("endpoints:", "```yaml\nendpoints:", 1, "Markdown fence"),
        ("tenants:", "---\ntenants:", 4, "second document"),
    ],
)
def test_a_bad_bundle_names_its_line_and_cause_and_changes_nothing(apply, name, old, new, line, cause):
    with pytest.raises(CommandError) as error:
        apply((BUNDLE + STORY).replace(old, new))
    told = str(error.value).replace(name, "NAME")
    assert any(f"acme.yaml:{line}: " in each and cause in each for each in told.splitlines()), told
    assert "s3cret" not in told
    assert not Endpoint.objects.filter(name=name).exists()
    assert not Tenant.objects.filter(slug=name).exists()


@pytest.mark.parametrize(
    ("text", "file", "cause"),
    [
        ("", "a.yaml", "a.yaml describes nothing"),
        ("- a list", "a.yaml", "object"),
        ("a: &a [*a]", "a.yaml", "nested too deeply"),
        ("[\n" * 200_000, "a.yaml", "nested too deeply"),
        (LAUGHS, "a.yaml", "aliases"),
        ('{"tenants": [\n\t{"slug": "\\ud83d\\ude00"}\n]}', "a.json", "a.json:2: tenants.0..slug"),
        ('{"tenants": [],\n"tenants": []}', "a.json", 'a.json:2: The key "tenants" appears twice'),
        ('{"tenants": [],\n}', "a.json", "a.json:[12]: This is not valid JSON"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_file_that_is_no_bundle_is_refused(apply, text, file, cause):
    with pytest.raises(CommandError, match=cause):
        apply(text, file=file)


@pytest.mark.both_modes
def test_a_dry_run_shows_the_difference_and_changes_nothing(apply, name):
    apply(BUNDLE + STORY)
    edited = (BUNDLE + STORY).replace("s3cret", "n3w").replace("tier: pro", "tier: free")
    edited = edited.replace("Second", "Last").replace("Grüße", '"a\\e[2J"')
    with across_tenants():
        entries = AuditEntry.objects.count()
        assert (shown := apply(edited, "--dry-run")) == [
            f"Changed endpoint {name}",
            "  key: stored -> replaced",
            f"Changed tenant {name}",
            "  tier: pro -> free",
            f"Changed agent {name}/desk, version 2",
            "  remit: Grüße -> a\\x1b[2J",
            f"Published storyline {name}/guide/intake, version 2",
            "  steps / 2 / title: Second -> Last",
            "This was a dry run: nothing was changed.",
        ]
        assert AuditEntry.objects.count() == entries
    assert unseal(Endpoint.objects.get(name=name).sealed_key) == "s3cret"
    assert apply(edited) == shown[:-1]


@pytest.mark.parametrize("key", ["api_key_env: SOME_KEY", "api_key: '${SOME_KEY}'"])
def test_secrets_come_from_the_environment(read, monkeypatch, key):
    monkeypatch.setenv("SOME_KEY", "k3y\n")
    member = "name: editor, url: 'https://example.com/?key=${SOME_KEY}'"
    bundle = read(BUNDLE.replace("api_key: s3cret", key).replace("name: editor", member))
    assert bundle.endpoints[0].api_key.get_secret_value() == "k3y"
    assert bundle.tenants[0].agents[0].member("editor").url == "https://example.com/?key=k3y"


def test_an_agent_keeps_its_kind(apply):
    apply(BUNDLE)
    with pytest.raises(CommandError, match=r"acme.yaml:11: .* keeps its kind"):
        apply(BUNDLE.replace("kind: team", "kind: guide"))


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
