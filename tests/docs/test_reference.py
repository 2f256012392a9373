"""The manual's reference tables are complete, and say what the code does."""

import json
import re

from django.core.management import get_commands

from planning.agents.budget import worst_case
from planning.agents.settings import Settings
from planning.bundles.spec import AgentEntry, EndpointEntry, TenantEntry
from tests.support.manual import PAGES, ROOT

APPS = ("planloom", "realtime", "execution", "planning", "tenants", "telemetry")


def row_of(name, schema):
    default = (
        "none" if schema["default"] in (None, "") else f"`{json.dumps(schema['default']).strip(chr(34))}`"
    )
    kind = schema.get("anyOf", [schema])[0]
    values = ", ".join(f"`{each}`" for each in kind.get("enum", ()))
    if "maximum" in kind:
        least = f"{kind['minimum']} to" if "minimum" in kind else "up to"
        values = f"{least} {kind['maximum']:,}"
    return f"| `{name}` | {default} | {values} | **{schema['title']}.** {schema['description']} |"


def test_the_table_of_settings_is_the_settings():
    rows = [row_of(*each) for each in Settings.model_json_schema()["properties"].items()]
    assert re.findall(r"^\| `\w+` \|.*\*\*.*", PAGES["docs/settings.md"], re.MULTILINE) == rows


def test_the_worked_budget_is_the_budget():
    case = worst_case(Settings())
    rows = re.findall(r"^\| (\w+) \|[^|]+\| (\d+) \|$", PAGES["docs/settings.md"], re.MULTILINE)
    assert [(what.lower(), int(runs)) for what, runs in rows] == [
        *((item.what, item.runs) for item in case.items),
        ("total", case.total),
    ]


def test_every_key_of_a_bundle_is_described():
    keys = {key for model in (EndpointEntry, TenantEntry, AgentEntry) for key in model.model_fields}
    assert {key for key in keys if f"`{key}`" not in PAGES["docs/bundles.md"]} == set()


def test_every_command_is_listed():
    ours = {name for name, app in get_commands().items() if app in APPS}
    assert {name for name in ours if not re.search(rf"`{name}[ `]", PAGES["docs/operating.md"])} == set()


def test_the_manual_and_the_code_name_the_same_variables():
    def named(texts):
        return set(re.findall(r"PLANLOOM_[A-Z_]*[A-Z]\b", "\n".join(texts)))

    in_code = named(path.read_text() for app in APPS for path in (ROOT / app).rglob("*.py"))
    assert named(PAGES.values()) == in_code
