"""The manual's examples work as they are printed."""

import json
import re
import shlex
import subprocess
from textwrap import indent

import pytest
import yaml
from django.core.management import get_commands, load_command_class
from pydantic import TypeAdapter

from execution.plans.shapes import PlanView
from planloom.checking.scripts import read_scripts
from planning.bundles.applying import apply_bundle
from planning.bundles.documents import Document
from planning.bundles.reading import bundle_in
from tests.support.manual import PAGES, example, examples

AGENT = "tenants:\n- slug: manual\n  agents:\n  - slug: {kind}\n    kind: {kind}\n"
#: What a fragment of an agent stands within, by its first key.
AROUND = {
    "members": AGENT.format(kind="team"),
    "storylines": AGENT.format(kind="guide") + "    members: [{name: shipping, skills: [Makes labels]}]\n",
}
CALL = re.compile(r"""(?:^|=\$\(|&& |web )planloom ((?:'[^'\n]*'|"[^"\n]*"|[^\n)&|#>'"])+)""", re.MULTILINE)
DEMO = {"name": "demo", "api": "ollama", "base_url": "http://127.0.0.1:1/v1", "model": "m"}
# A list is another program's configuration.
OURS = [(page, code) for page, code in examples("yaml") if isinstance(yaml.safe_load(code), dict)]


@pytest.mark.parametrize(("page", "code"), OURS, ids=[page for page, _ in OURS])
def test_a_bundle_applies_and_a_script_reads(tmp_path, monkeypatch, page, code):
    first = next(iter(yaml.safe_load(code)))
    if first == "conversations":
        (path := tmp_path / "checks.yaml").write_text(code)
        assert read_scripts(path)
        return
    for name in re.findall(r"(?:\$\{|api_key_env: )(\w+)", code):
        monkeypatch.setenv(name, "secret")
    text = AROUND[first] + indent(code, "    ") if first in AROUND else code
    bundle = bundle_in(Document(page, text.encode()), extra_endpoints=[DEMO])
    assert any(each.headline.startswith("Added agent") for each in apply_bundle(bundle, dry_run=True))


def test_the_plans_view_has_the_real_shape():
    shown = json.loads(example("docs/protocol.md", "json"))
    shown["steps"].remove("…")
    assert TypeAdapter(PlanView).validate_python(shown) == shown


def test_no_page_has_a_program_that_no_test_runs():
    """These are run in tests/browser, tests/clients, tests/protocols and tests/webhooks."""
    run = {
        "html": {"README.md", "docs/tutorial.md", "docs/widget.md"},
        "js": {"docs/ag-ui.md", "docs/widget.md"},
        "ts": {"docs/clients.md"},
        "python": {"docs/tutorial.md", "docs/webhooks.md", "docs/widget.md"},
    }
    assert {language: {page for page, _ in examples(language)} for language in run} == run


def test_each_shell_example_is_valid_shell():
    for page, code in examples("sh"):
        assert subprocess.run(["bash", "-n"], input=code, text=True).returncode == 0, page


def parser_of(name):
    return load_command_class(get_commands()[name], name).create_parser("planloom", name)


def test_each_command_in_an_example_parses():
    lines = "\n".join(code for _, code in examples("sh")).replace("\\\n", " ")
    calls = CALL.findall(lines)
    assert len(calls) > 15
    for name, *arguments in map(shlex.split, calls):
        parser_of(name).parse_args(arguments)


def test_each_command_and_flag_in_the_prose_exists():
    named = re.findall(r"`planloom ([a-z_]+)([^`]*)`", "\n".join(PAGES.values()))
    assert len(named) > 15
    for name, rest in named:
        usage = parser_of(name).format_help()
        assert [flag for flag in re.findall(r"--[a-z-]+", rest.partition("|")[0]) if flag not in usage] == []
