"""Editing agents and storylines on the admin site: versions, clashes, and what is refused."""

import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from hypothesis import given
from hypothesis import strategies as st

from planning.agents.budget import worst_case
from planning.agents.settings import Settings
from planning.bundles.applying import apply_bundle
from planning.bundles.spec import Bundle
from planning.checklists.items import Item
from planning.editing import drafts
from planning.graph import rules, steps
from planning.models import AgentVersion
from planning.storylines import find_storyline, openings
from tenants.models import Assignment, AuditEntry, Endpoint, Grant
from tests.support.guides import INTAKE
from tests.support.people import signed_in

pytestmark = pytest.mark.both_modes

AGENT = "/admin/agents/desk/"
STORYLINE = f"{AGENT}storylines/intake/"
CLERK = {"name": "clerk", "skills": ["Files papers"]}


class Editor:
    def __init__(self, tenant):
        self.client = signed_in("developer", tenant, headers={"Accept": "application/json"})

    def post(self, path, body=None, **query):
        return self.client.post(path, body or {}, content_type="application/json", query_params=query)

    def save(self, replacing, **config):
        return self.post(f"{AGENT}saved/", {"slug": "desk", "kind": "guide", **config}, replacing=replacing)

    def storyline(self, action, body=None, stamp=None):
        stamp = self.client.get(f"{STORYLINE}saved/").json().get("stamp", "") if stamp is None else stamp
        return self.post(f"{STORYLINE}{action}/", body, replacing=stamp)


@pytest.fixture
def editor(tenant):
    editor = Editor(tenant)
    editor.client.post("/admin/agents/", {"slug": "desk", "kind": "guide"})
    return editor


def endpoint(**columns):
    name = f"e-{uuid.uuid4().hex[:8]}"
    return Endpoint.objects.create(
        name=name, api="openai", base_url="http://secret.example/v1", model="m", **columns
    )


def test_saves_are_versions_that_can_be_compared_and_restored(editor):
    assert editor.save(1, remit="First").json()["version"] == 2
    assert editor.save(2, remit="First").json()["version"] == 2
    editor.save(2, remit="<b>Second", knowledge=[{"title": "Prices", "text": "A secret of 300 euros"}])

    compared = editor.client.get(f"{AGENT}versions/3/").text
    assert "<del>First</del>" in compared
    assert "<ins>&lt;b&gt;Second</ins>" in compared

    editor.client.post(f"{AGENT}versions/2/", {"replacing": 3})
    saved = editor.client.get(f"{AGENT}saved/").json()
    assert (saved["version"], saved["config"]["remit"], saved["config"]["knowledge"]) == (4, "First", [])
    entry = AuditEntry.objects.get(subject="desk, version 3")
    assert (entry.actor, entry.before["remit"]) == (f"person:{editor.client.person.email}", "First")


def test_of_editors_who_began_with_one_version_only_one_saves(editor, tenant):
    editors = [Editor(tenant) for _ in range(4)]

    def save(each):
        try:
            return each.save(1, remit=each.client.person.email)
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as threads:
        answers = sorted(threads.map(save, editors), key=lambda answer: answer.status_code)

    assert [each.status_code for each in answers] == [200, 409, 409, 409]
    assert answers[0].json()["config"]["remit"] in answers[1].json()["detail"]
    assert editor.client.post(f"{AGENT}versions/1/", {"replacing": 1}).status_code == 409


def test_a_bundle_makes_a_version_too(editor, tenant):
    bundle = {
        "tenants": [{"slug": tenant.slug, "agents": [{"slug": "desk", "kind": "guide", "remit": "New"}]}]
    }
    apply_bundle(Bundle.model_validate(bundle))
    apply_bundle(Bundle.model_validate(bundle))

    assert AgentVersion.objects.count() == 2
    assert editor.save(1, remit="Mine").status_code == 409


def test_only_granted_models_in_the_tenants_regions_can_be_chosen(editor, tenant):
    granted, abroad, other = (
        endpoint(region="eu", profile={"temperature": False}),
        endpoint(region="us"),
        endpoint(region="eu"),
    )
    tenant.regions = ["eu"]
    tenant.save()
    Grant.objects.bulk_create([Grant(endpoint=granted), Grant(endpoint=abroad)])

    page = editor.client.get(AGENT)
    assert [
        (each["name"], each["takes_no_temperature"])
        for each in page.context_data["page"]["models"]["offered"]
    ] == [(granted.name, True)]
    assert "secret.example" not in page.text
    for name in (abroad.name, other.name, "nothing"):
        assert (
            editor.save(1, models={"quick": name}).json()["detail"]
            == f'models.quick: "{name}" is not among the tenant\'s models.'
        )
    assert editor.save(1, models={"planning": granted.name}).status_code == 422
    assert editor.save(1, models={"quick": granted.name}).status_code == 200
    assert Assignment.objects.get(agent="desk").endpoint == granted


def test_a_comparison_names_settings_as_the_editor_does(editor):
    editor.save(1, settings={"max_steps": 12})

    assert editor.client.get(f"{AGENT}versions/2/").context_data["changes"] == [
        ("settings / Largest plan", "10", "12")
    ]


def test_an_agent_is_not_called_ready_without_its_models(editor):
    assert "No chat or quick model" in editor.client.get("/admin/agents/").text

    Assignment.objects.create(role="chat", endpoint=(only := endpoint()))
    editor.save(1, models={"quick": only.name})

    assert "Ready" in editor.client.get("/admin/agents/").text


@pytest.mark.parametrize("slug", ["desk", "two words", "", "a\0"])
def test_a_name_that_is_taken_or_unfit_is_refused(editor, slug):
    answer = editor.client.post("/admin/agents/", {"slug": slug, "kind": "team"})

    assert answer.status_code == 422
    assert AgentVersion.objects.count() == 1


def test_a_draft_may_have_faults_but_only_a_sound_one_is_published(editor):
    broken = {**INTAKE, "steps": [{**INTAKE["steps"][1], "needs": ["nothing"]}]}

    assert editor.storyline("saved", broken).json()["faults"][0]["place"] == "steps[0].needs"
    assert editor.storyline("publish", broken).status_code == 422
    assert openings("desk") == {}

    published = editor.storyline("publish", INTAKE).json()
    assert (published["live"], published["has_draft"]) == (1, False)
    editor.storyline("saved", broken)
    assert find_storyline("desk", "intake").name == "intake@1"
    assert editor.storyline("discard").json()["steps"] == published["steps"]
    assert editor.storyline("withdraw").json()["live"] is None
    assert openings("desk") == {}


def test_two_editors_of_a_storyline_cannot_overwrite_each_other(editor):
    stamp = editor.storyline("saved", INTAKE).json()["stamp"]
    editor.storyline("saved", {**INTAKE, "title": "Theirs"}, stamp)

    for action in ("saved", "publish", "discard", "withdraw"):
        assert editor.storyline(action, INTAKE, stamp).status_code == 409
    assert editor.post(f"{AGENT}storylines/", INTAKE).json()["faults"][0]["code"] == "taken"


@pytest.mark.parametrize(
    ("step", "place"),
    [
        (None, "steps[0]"),
        ({"needs": "who"}, "steps[0].needs"),
        ({"kind": "cell"}, "steps[0].kind"),
        ({"title": "a\0"}, "steps[0].title"),
        ({"title": "\ud800"}, "steps[0].title"),
        ({"checklist": [{"label": {}}]}, "steps[0].checklist[0].label"),
        ({"when": {"all": [{"item": "x", "above": float("inf")}]}}, "steps[0].when"),
    ],
)
def test_a_draft_that_no_form_could_hold_is_refused(editor, step, place):
    answer = editor.storyline("saved", {**INTAKE, "steps": [step]})

    assert answer.json()["faults"][0]["place"].startswith(place)
    assert editor.client.get(STORYLINE).status_code == 404


def test_a_draft_is_kept_with_every_key_and_whatever_was_typed(editor):
    rule = {"item": "", "above": 10**20, "within_days": 1.5}
    stamp = editor.storyline("saved", {**INTAKE, "steps": [{"when": rule}]}).json()["stamp"]

    saved = editor.client.get(f"{STORYLINE}saved/").json()
    assert (saved["stamp"], saved["steps"][0].keys()) == (stamp, steps.GuidedStep.model_fields.keys())
    assert saved["steps"][0]["when"].items() >= rule.items()


@pytest.mark.parametrize("strict", [steps.GuidedStep, steps.AgentStep, rules.Test, rules.Group, Item])
def test_a_draft_can_hold_all_that_a_storyline_can(strict):
    assert getattr(drafts, strict.__name__).model_fields.keys() == strict.model_fields.keys()


def test_a_storylines_name_in_the_address_is_checked_too(editor):
    assert editor.post(f"{AGENT}storylines/{'a' * 65}/saved/", INTAKE).json()["faults"][0]["place"] == "slug"


def test_work_on_a_draft_that_a_colleague_discarded_can_still_be_saved(editor):
    stamp = editor.storyline("saved", INTAKE).json()["stamp"]
    editor.storyline("discard")

    assert editor.storyline("saved", {**INTAKE, "title": "Mine"}, stamp).json()["title"] == "Mine"


def test_an_older_storyline_opens_as_a_draft(editor):
    editor.storyline("publish", INTAKE)
    stamp = editor.storyline("publish", {**INTAKE, "title": "Newer"}).json()["stamp"]
    editor.client.post(f"{STORYLINE}versions/1/", {"replacing": stamp})

    saved = editor.client.get(f"{STORYLINE}saved/").json()
    assert (saved["title"], saved["live"], saved["has_draft"]) == (INTAKE["title"], 2, True)


def test_only_one_storyline_starts_always(editor):
    editor.storyline("publish", {**INTAKE, "start": "always"})

    answer = editor.post(f"{AGENT}storylines/other/publish/", {**INTAKE, "start": "always"})
    assert answer.json()["faults"][0]["place"] == "start"


def test_a_member_that_a_published_storyline_calls_cannot_be_removed(editor):
    editor.save(1, members=[CLERK])
    editor.storyline("publish", {**INTAKE, "steps": [{"id": "file", "title": "File", "member": "clerk"}]})

    assert 'break the published storyline "intake"' in editor.save(2).json()["detail"]


@given(
    st.builds(
        Settings,
        max_steps=st.integers(1, 60),
        max_runs=st.integers(1, 200),
        retries=st.integers(0, 3),
        replans=st.integers(0, 2),
        max_passes=st.integers(1, 4),
        composition_prompt=st.sampled_from(["", "Sum up."]),
    )
)
def test_a_budget_over_its_limit_names_fixes_that_work(settings):
    case = worst_case(settings)

    assert bool(case.fixes) == (case.total > case.limit)
    for fix in case.fixes:
        fixed = worst_case(Settings.model_validate({**settings.model_dump(), **fix}))
        assert fixed.total <= fixed.limit
