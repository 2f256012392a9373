"""The bundles in the manual are valid."""

import re
from pathlib import Path
from textwrap import indent

import pytest

from planning.bundles.applying import apply_bundle
from planning.bundles.reading import read_bundle

ROOT = Path(__file__).parents[2]
AGENT = "tenants:\n- slug: manual\n  agents:\n  - slug: example\n    kind: {kind}\n"
SHIPPING = "    members: [{name: shipping, skills: [Makes labels]}]\n"


@pytest.mark.parametrize(
    ("page", "before"),
    [
        ("README.md", ""),
        ("docs/teams.md", AGENT.format(kind="team")),
        ("docs/guides.md", AGENT.format(kind="guide") + SHIPPING),
    ],
    ids=["README", "teams", "guides"],
)
def test_an_example_applies(tmp_path, page, before):
    (example,) = re.findall(r"```yaml\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    (path := tmp_path / "bundle.yaml").write_text(before + indent(example, "    " if before else ""))
    assert any(" agent " in line.headline for line in apply_bundle(read_bundle(path)))
