"""`export` and then `apply` changes nothing, whatever is stored."""

import io
import json
import random
import uuid

import pytest
import yaml
from django.core.management import CommandError, call_command

from planning.bundles.applying import apply_bundle
from planning.bundles.documents import Document
from planning.bundles.reading import bundle_in
from planning.bundles.spec import Bundle
from planning.models import Agent, AgentVersion, Storyline
from tenants.models import AuditEntry, Endpoint, OperatorAuditEntry, Tenant
from tenants.scope import across_tenants
from tenants.sealing import unseal

#: What YAML reads as something else, or cannot hold as it is.
TRAPS = "no on null ~ 1.10 010 0x1F 1e3 1:30 2026-04-03 << = --- # *a &a !a [a] {a} ' \" \\ | > % @ ` - ?"
WORDS = [*TRAPS.split(), "a: b", "a, b", "a #b", "Grüße", "日本語", "😀", "${HOME}"]
WORDS += ["a\tb", "a\u00a0b", "\ufeffa", "\x1b", "a " * 20]
BREAKS = [" ", "\n", "\n\n  ", " \n", "\r\n", "\n\t", "\x85", "\u2028"]
URLS = [
    "https://example.com/a?page=1",
    "https://ada:s3cret@example.com/a",
    "https://example.com/a?x=1&api_key=s3cret",
    "https://example.com/a?x=1&api_key=s3cret2",
    "https://example.com/${HOME}/$${HOME}/$$/${",
]


class Maker(random.Random):
    def word(self):
        return self.choice(WORDS)

    def prose(self):
        return "".join(self.word() + self.choice(BREAKS) for _ in range(self.randint(1, 5)))

    def some(self, **values):
        return {key: value for key, value in values.items() if self.random() < 0.6}

    def endpoint(self, name):
        api = self.choice(["openai", "ollama", "azure", "anthropic"])
        extras = self.some(
            api_key="s3cret",
            api_version="2024-10-21",
            timeout=self.choice([120, 300, 1e-7]),
            quick_timeout=15,
            context_tokens=4096,
            max_concurrent=2,
            reserved_for=name,
        )
        address = self.choice([URLS[0], URLS[2]])
        return {"name": name, "api": api, "base_url": address, "model": self.word(), "region": "no", **extras}

    def member(self, name):
        full = {"name": self.word(), **self.some(description=self.prose(), examples=[self.word()])}
        member = {"name": name, "skills": [self.prose(), full], **self.some(approval="staff")}
        if self.random() < 0.5:
            return member | {"url": self.choice(URLS)} | self.some(idempotent=True)
        tools = [
            {"url": url, **self.some(only=[], idempotent=[self.word()], approval={self.word(): "user"})}
            for url in self.sample(URLS, 3)
        ]
        return member | self.some(instructions=self.prose(), tools=tools)

    def storyline(self, slug):
        items = [
            {"id": "no", "label": self.word(), "type": "choice", "options": ["yes", "no", "null"]},
            {"id": "010", "label": self.word(), "type": "number", **self.some(optional=True)},
        ]
        rule = {"any": [{"item": "no", "equals": "null"}, {"item": "010", "above": 0}]}
        steps = [
            {"id": "1", "title": self.word(), "checklist": items, **self.some(done_when=self.prose())},
            {"id": "on", "title": self.word(), "needs": ["1"], "when": self.choice([rule, self.prose()])},
            {"id": "~", "title": self.word(), "needs": ["1"], "member": "null"},
        ]
        return {"slug": slug, "title": self.word(), "steps": steps, **self.some(start=self.prose())}

    def agent(self, kind, endpoint):
        settings = self.some(max_steps=10, retries=0, approval_deadline=0.5, composition_prompt=self.prose())
        own = {
            "team": {},
            "guide": self.some(
                knowledge=[{"title": self.word(), "text": self.prose()}],
                storylines=[self.storyline("1"), self.storyline("off")],
            ),
            "notebook": self.some(sources=["arxiv"]),
        }
        return {
            "slug": kind,
            "kind": kind,
            "members": [self.member("null"), self.member("1.0")],
            **self.some(title=self.word(), remit=self.prose(), starters=[self.prose()], paused=True),
            **self.some(settings=settings, models={"quick": endpoint}),
            **own[kind],
        }

    def bundle(self, name):
        tenant = {
            "slug": name,
            **self.choice([{"models": {"chat": name}}, {"grants": [name]}]),
            **self.some(tier="pro", features={"dynamic_planner": False}, regions=["no"], suspended=True),
            **self.some(private_hosts=["10.0.0.0/8", "::1"], monthly_conversations=0, retention_days=7),
            "agents": [self.agent(kind, name) for kind in ("team", "guide", "notebook")],
        }
        return Bundle.model_validate({"endpoints": [self.endpoint(name)], "tenants": [tenant]})


def new_name():
    return f"n{uuid.uuid4().hex[:10]}"


def export(*arguments):
    call_command("export", *arguments, stdout=(printed := io.StringIO()), stderr=io.StringIO())
    return printed.getvalue()


def stored(name):
    with across_tenants():
        return [
            list(Endpoint.objects.filter(name=name).values()),
            list(Tenant.objects.filter(slug=name).values()),
            *(
                list(model.objects.filter(tenant__slug=name).order_by("id").values())
                for model in (Agent, AgentVersion, Storyline, AuditEntry)
            ),
            OperatorAuditEntry.objects.filter(subject=name).count(),
        ]


@pytest.mark.parametrize("seed", [pytest.param(0, marks=pytest.mark.both_modes), *range(1, 25)])
def test_applying_an_export_changes_nothing(seed):
    apply_bundle(Maker(seed).bundle(name := new_name()))
    before = stored(name)
    for format in ("yaml", "json"):
        text = export(name, "--format", format)
        assert "s3cret" not in text
        assert apply_bundle(bundle_in(Document(f"export.{format}", text.encode()))) == []
        assert stored(name) == before


def test_an_export_undoes_later_changes_and_recreates_a_tenant_elsewhere(tmp_path):
    name, copy = new_name(), new_name()
    endpoint = {"name": name, "api": "ollama", "base_url": URLS[0], "model": "m", "api_key": "s3cret"}
    agent = {
        "slug": "desk",
        "kind": "team",
        "remit": "One.\nTwo.",
        "members": [{"name": "a", "skills": ["B"]}],
    }
    tenant = {"slug": name, "models": {"chat": name}, "agents": [agent]}
    apply_bundle(Bundle.model_validate({"endpoints": [endpoint], "tenants": [tenant]}))
    export(name, "--out", path := tmp_path / "out.json")
    text = export(name)
    assert yaml.safe_load(text) == json.loads(path.read_text())
    assert "        remit: |-\n          One.\n          Two.\n" in text
    assert yaml.safe_load(text)["tenants"][0]["agents"] == [agent]

    apply_bundle(Bundle.model_validate({"tenants": [{"slug": name, "tier": "pro", "retention_days": 1}]}))
    call_command("apply", path, stdout=io.StringIO())
    assert export(name) == text
    assert unseal(Endpoint.objects.get(name=name).sealed_key) == "s3cret"

    apply_bundle(bundle_in(Document("copy.yaml", text.replace(name, copy).encode())))
    assert export(copy) == text.replace(name, copy)
    assert copy not in export(name)
    assert {name, copy} <= {each["slug"] for each in json.loads(export("--format", "json"))["tenants"]}


def test_an_unknown_tenant_is_named():
    with pytest.raises(CommandError, match='no tenant "nobody"'):
        export("nobody")
